package io.sluice.differential;

import io.sluice.broker.Fault;
import io.sluice.differential.ScheduledFault.Effect;
import java.util.ArrayList;
import java.util.List;

/**
 * The time that a round's faults took from one producer, whatever it did about them. A fault that strikes "the next request"
 * may find one producer with such a request and the other without, or strike it just before its connection is cut anyway.
 */
final class Strikes {
    private record Watched(Fault fault, long millisPerHit, boolean isSilence) {}

    private final long requestTimeoutMillis;
    private final long backoffMillis;
    private final List<Watched> watched = new ArrayList<>();

    Strikes(Story story) {
        requestTimeoutMillis = story.number("request.timeout.ms", 30_000);
        backoffMillis = story.longestBackoffMillis();
    }

    /** A fault that strikes every request for a while is the same for both producers, and is not counted. */
    void watch(Fault fault, Effect effect, boolean isCounted) {
        if (!isCounted) return;
        boolean isSilence = effect.delayMillis() == Effect.UNTIL_REQUEST_TIMEOUT;
        long delayMillis = Math.min(effect.delayMillis(), requestTimeoutMillis);
        watched.add(new Watched(fault, delayMillis > 0 ? delayMillis : backoffMillis, isSilence));
    }

    /** Ends the round. A connection that has gone silent is given time to be dropped, so that the next round starts clean. */
    long takeMillis() {
        long millis = watched.stream()
                .mapToLong(one -> one.fault.hits() * one.millisPerHit)
                .sum();
        if (watched.stream().anyMatch(one -> one.isSilence && one.fault.hits() > 0)) {
            StoryPlayer.sleep(requestTimeoutMillis);
        }
        watched.clear();
        return millis;
    }
}
