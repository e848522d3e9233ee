package io.sluice.producer.internal.completion;

import io.sluice.producer.Callback;

/** A callback of our own that keeps part of its record alive, which {@code buffer.memory} must then cover. */
public abstract class RetainingCallback implements Callback {
    protected abstract int retainedBytes();
}
