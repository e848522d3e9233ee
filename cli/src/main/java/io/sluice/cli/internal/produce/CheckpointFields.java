package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.UsageException;
import io.sluice.cli.internal.input.Source;
import java.nio.file.Path;
import java.util.Properties;

/**
 * The fields of a stored checkpoint of any format, and the refusals if they do not fit this run. A field that is missing
 * or malformed throws {@link IllegalArgumentException}.
 */
record CheckpointFields(Path path, Properties fields, String topic) {
    long number(String name) {
        long number = Long.parseLong(text(name));
        if (number < 0) throw new IllegalArgumentException(name);
        return number;
    }

    void requireSameTopic() {
        if (!topic.strip().equals(text("topic"))) throw isFor(path, "another topic");
    }

    /** The run's file at this index, which must be the one that the checkpoint names there. */
    Source sameSource(int index, Input input) {
        String name = text("source." + index + ".name");
        if (index >= input.sources().size()
                || !absolute(name).equals(absolute(input.sources().get(index).name()))) {
            throw isFor(path, "other input, with " + name + " as file " + (index + 1));
        }
        return input.sources().get(index);
    }

    void requireUnchanged(boolean isUnchanged, Source source) {
        if (!isUnchanged) throw isFor(path, source.name() + " as it was before it changed");
    }

    static UsageException isFor(Path checkpoint, String what) {
        return new UsageException(
                checkpoint + " is the checkpoint of " + what + "; name another, or remove it to send everything again");
    }

    private String text(String name) {
        String text = fields.getProperty(name);
        if (text == null) throw new IllegalArgumentException(name);
        return text.strip();
    }

    private static Path absolute(String name) {
        return Path.of(name.strip()).toAbsolutePath().normalize();
    }
}
