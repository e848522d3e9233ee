package io.sluice.producer.internal.memory;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A place in a group's line for memory: a thread that waits or, if it has {@code covered}, a loan. */
final class Waiter {
    final @Nullable Thread thread;
    final Account account;
    final @Nullable CompletableFuture<Void> covered;
    long bytes;
    volatile @Nullable AccountGroup servedBy;

    Waiter(Account account, long bytes, @Nullable CompletableFuture<Void> covered) {
        this.thread = covered == null ? Thread.currentThread() : null;
        this.account = account;
        this.bytes = bytes;
        this.covered = covered;
    }
}
