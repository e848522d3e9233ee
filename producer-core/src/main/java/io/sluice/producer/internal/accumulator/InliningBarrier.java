package io.sluice.producer.internal.accumulator;

import static java.lang.invoke.MethodType.methodType;

import io.sluice.producer.internal.completion.RecordPromise;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Makes three calls where the JIT cannot follow. It inlines whatever has run a hundred times, so it would compile all of
 * appending again into each of the methods between the application's loop and here, and throw them all away whenever the slow
 * path took a new turn. Without this, the JIT takes more CPU over the first few million records: run {@code
 * ./compare inlining-barrier} to see how much. A call through a handle costs a few nanoseconds.
 */
@SuppressWarnings("FieldCanBeFinal") // the JIT sees through a handle that is constant
public final class InliningBarrier {
    /** Lets the comparison show what this class gains: {@code -Dsluice.internal.inline=true} makes the calls directly. */
    private static final boolean IS_OFF = Boolean.getBoolean("sluice.internal.inline");

    private static MethodHandle fastPath = findAppend(
            RecordAccumulator.class,
            TopicQueues.class,
            int.class,
            byte[].class,
            byte[].class,
            byte[].class,
            RecordPromise.class,
            long.class);
    private static MethodHandle slowPath = findAppend(SlowPath.class, long.class);
    private static MethodHandle openBatch =
            findAppend(OpenBatch.class, SerializedRecord.class, UnassignedRun.class, Reservation.class);

    private InliningBarrier() {}

    /** Calls {@link RecordAccumulator#append(TopicQueues, int, byte[], byte[], byte[], RecordPromise, long)}. */
    public static boolean appendToAccumulator(
            RecordAccumulator accumulator,
            TopicQueues topic,
            int partition,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers,
            RecordPromise promise,
            long maxWaitNanos)
            throws Refusal {
        if (IS_OFF) return accumulator.append(topic, partition, key, value, headers, promise, maxWaitNanos);
        try {
            return (boolean)
                    fastPath.invokeExact(accumulator, topic, partition, key, value, headers, promise, maxWaitNanos);
        } catch (Throwable thrown) {
            throw declared(thrown);
        }
    }

    /** Calls {@link SlowPath#append}. */
    static boolean appendSlowly(SlowPath path, long maxWaitNanos) throws Refusal {
        if (IS_OFF) return path.append(maxWaitNanos);
        try {
            return (boolean) slowPath.invokeExact(path, maxWaitNanos);
        } catch (Throwable thrown) {
            throw declared(thrown);
        }
    }

    /** Calls {@link OpenBatch#append}. */
    static boolean appendToBatch(
            OpenBatch batch, SerializedRecord record, @Nullable UnassignedRun unassigned, Reservation reservation)
            throws Refusal {
        if (IS_OFF) return batch.append(record, unassigned, reservation);
        try {
            return (boolean) openBatch.invokeExact(batch, record, unassigned, reservation);
        } catch (Throwable thrown) {
            throw declared(thrown);
        }
    }

    private static RuntimeException declared(Throwable thrown) throws Refusal {
        if (thrown instanceof Refusal refusal) {
            throw refusal;
        }
        if (thrown instanceof Error error) {
            throw error;
        }
        return (RuntimeException) thrown;
    }

    private static MethodHandle findAppend(Class<?> owner, Class<?>... parameters) {
        try {
            return MethodHandles.lookup().findVirtual(owner, "append", methodType(boolean.class, parameters));
        } catch (ReflectiveOperationException renamed) {
            throw new LinkageError("There is no such append in " + owner, renamed);
        }
    }
}
