package io.sluice.kafka;

import io.sluice.producer.DeadLetter;
import io.sluice.producer.SpoolDelivery;
import io.sluice.producer.SpoolListener;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;

/**
 * Publishes what becomes of spooled records as Spring's application events.
 *
 * <p>A bean that sends while it is being initialised opens the spool before Spring has found the {@code @EventListener}
 * methods. Events are therefore kept until the context starts.
 */
final class SpoolEvents implements SpoolListener {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolEvents.class);

    /** Beyond this many, events go to whichever listeners exist already. */
    private static final int MAX_EARLY_EVENTS = 10_000;

    private final ApplicationEventPublisher publisher;

    // This object's lock guards both.
    private final Queue<Object> early = new ArrayDeque<>();
    private boolean started;

    SpoolEvents(ApplicationEventPublisher publisher) {
        this.publisher = publisher;
    }

    @Override
    public void onDelivered(SpoolDelivery delivery) {
        publish(delivery);
    }

    @Override
    public void onDeadLetter(DeadLetter letter) {
        publish(letter);
    }

    void onContextStarted() {
        for (Object event = nextEarlyEvent(); event != null; event = nextEarlyEvent()) {
            try {
                publisher.publishEvent(event);
            } catch (RuntimeException e) {
                LOG.error("A listener failed on {}", event, e);
            }
        }
    }

    private synchronized @Nullable Object nextEarlyEvent() {
        started = early.isEmpty();
        return early.poll();
    }

    private void publish(Object event) {
        if (!keepForLater(event)) publisher.publishEvent(event);
    }

    private synchronized boolean keepForLater(Object event) {
        return !started && early.size() < MAX_EARLY_EVENTS && early.add(event);
    }
}
