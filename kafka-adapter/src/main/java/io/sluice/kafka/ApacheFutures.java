package io.sluice.kafka;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Turns the core's futures into futures of Apache's values and exceptions. */
final class ApacheFutures {
    private ApacheFutures() {}

    /** Not {@code handle}, after which the next stage would be told of a {@code CompletionException}. */
    static <S, A> CompletableFuture<A> translate(CompletableFuture<S> ours, Function<S, A> toApaches) {
        CompletableFuture<A> translated = ours.newIncompleteFuture();
        var unused = ours.whenComplete((value, failure) -> {
            if (failure == null) translated.complete(toApaches.apply(value));
            else translated.completeExceptionally(ApacheErrors.translate(failure));
        });
        return translated;
    }
}
