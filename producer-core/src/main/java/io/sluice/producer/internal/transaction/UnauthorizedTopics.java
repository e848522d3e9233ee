package io.sluice.producer.internal.transaction;

import io.sluice.producer.SluiceException;
import java.util.List;
import java.util.Set;

/** The topics that a transaction may not write to, as the cause of its failure. The adapter passes them on. */
public final class UnauthorizedTopics extends SluiceException {
    private static final long serialVersionUID = 1L;

    private final Set<String> topics;

    UnauthorizedTopics(List<String> topics) {
        super("Not authorized to write to " + String.join(", ", topics));
        this.topics = Set.copyOf(topics);
    }

    public Set<String> topics() {
        return topics;
    }
}
