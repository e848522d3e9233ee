package io.sluice.producer.simulation;

import static io.sluice.protocol.internal.wire.ErrorCode.DUPLICATE_SEQUENCE_NUMBER;
import static io.sluice.protocol.internal.wire.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static io.sluice.protocol.internal.wire.ErrorCode.REQUEST_TIMED_OUT;

import io.sluice.broker.internal.fault.Effect;
import io.sluice.broker.internal.fault.Rule;
import io.sluice.broker.internal.fault.Target;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.wire.ApiKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Faults that wait for a certain kind of batch, and strike as it reaches its broker. Faults at random times would seldom
 * meet it.
 */
final class BatchFaults {
    static final String CLASH = "fault: DUPLICATE_SEQUENCE_NUMBER for a batch never in doubt";

    /** Any valid record fits, but few fit together. */
    private static final int LOWERED_LIMIT_BYTES = 350;

    /** A request whose connection is gone. It is carried out when so many more batches have come for its partition. */
    private static final class LateWhole {
        final Attempt whole;
        final Runnable arrival;
        int batchesToWaitFor;

        LateWhole(Attempt whole, Runnable arrival, int batchesToWaitFor) {
            this.whole = whole;
            this.arrival = arrival;
            this.batchesToWaitFor = batchesToWaitFor;
        }
    }

    private final World world;
    private final Dice dice;
    private final BrokerLogs logs;
    private final List<LateWhole> lateWholes = new ArrayList<>();
    private int oversizeFaults;
    private int duplicateFaults;
    private boolean makesClashes = true;
    private int restartFaults;
    private boolean restartsOutlastTheStorm;

    /** By topic and partition, the batches that a restarted broker no longer recognises. */
    private final Map<String, List<RecordBatch>> forgotten = new HashMap<>();

    BatchFaults(World world) {
        this.world = world;
        this.dice = world.dice;
        this.logs = world.logs;
    }

    /** The next large batch is put in doubt, and its topic's limit falls below its size. */
    void armOversize() {
        oversizeFaults++;
    }

    /** The next batch of which it can be true is answered with DUPLICATE_SEQUENCE_NUMBER. */
    void armDuplicate() {
        duplicateFaults++;
    }

    /**
     * The next retry that can suffer from it finds that its broker has restarted. Kafka then remembers only the last batch
     * of each producer, not five, and refuses the others as out of order.
     */
    void armRestart() {
        restartFaults++;
    }

    /** The same whenever that retry comes, as for a spool, which may be drained long after the storm. */
    void armRestartForGood() {
        restartsOutlastTheStorm = true;
        armRestart();
    }

    boolean wasForgotten(Attempt batch) {
        return forgotten.getOrDefault(batch.topic + batch.partition, List.of()).stream()
                .anyMatch(batch::isStoredAs);
    }

    /**
     * Hands a request to a broker that will begin it at once.
     *
     * @param receiveLate hands it over again, on a connection that the producer has left
     */
    void deliver(List<Attempt> batches, Wiretap wiretap, Runnable receive, Runnable receiveLate) {
        for (LateWhole late : List.copyOf(lateWholes)) {
            for (Attempt batch : batches) {
                boolean samePartition = batch.topic.equals(late.whole.topic) && batch.partition == late.whole.partition;
                if (samePartition && --late.batchesToWaitFor == 0) release(late, batch);
            }
        }
        for (Attempt batch : batches) {
            if (restartFaults > 0 && batch.isNumbered() && (restartsOutlastTheStorm || world.storm.isRising())) {
                restartIfItHurts(batch);
            }
        }
        List<Attempt> unrecognised = batches.stream().filter(this::wasForgotten).toList();
        if (!unrecognised.isEmpty()) {
            refuseAll(unrecognised, receive);
            return;
        }
        if (world.storm.isRising()) {
            for (Attempt batch : batches) {
                if (strikeOversize(batch, receive, receiveLate) || strikeDuplicate(batch, wiretap, receive)) return;
            }
        }
        receive.run();
    }

    private void restartIfItHurts(Attempt batch) {
        List<RecordBatch> older = logs.olderBatchesLike(batch);
        if (older.stream().noneMatch(batch::isStoredAs)) return;
        restartFaults--;
        world.note("fault: a restarted broker forgot a batch in doubt");
        forgotten.put(batch.topic + batch.partition, older);
    }

    private void refuseAll(List<Attempt> batches, Runnable receive) {
        Runnable rest = batches.size() == 1 ? receive : () -> refuseAll(batches.subList(1, batches.size()), receive);
        strike(batches.get(0), new Effect.Fail(OUT_OF_ORDER_SEQUENCE_NUMBER, false), rest);
    }

    private boolean strikeOversize(Attempt whole, Runnable receive, Runnable receiveLate) {
        if (oversizeFaults == 0 || whole.records.size() < 2 || whole.bytes <= LOWERED_LIMIT_BYTES) return false;
        boolean written = dice.percent(35);
        Effect effect =
                written && dice.percent(30) ? new Effect.Fail(REQUEST_TIMED_OUT, true) : new Effect.Disconnect(written);
        if (!strike(whole, effect, receive)) return true;
        oversizeFaults--;
        world.note("fault: size limit lowered");
        logs.lowerLimit(whole.topic, LOWERED_LIMIT_BYTES);
        long lastingNanos = dice.between(100, 600) * Dice.MILLISECOND;
        if (!written && dice.percent(80)) {
            LateWhole late = new LateWhole(whole, receiveLate, dice.oneOf(1, 2, 2, 2, 3, 3, 3, 4, 5, 7));
            lateWholes.add(late);
            world.storm.later(lastingNanos, () -> release(late, whole));
        }
        world.storm.later(lastingNanos, () -> logs.restoreLimit(whole.topic));
        return true;
    }

    /** The limit is lifted for the whole, or it would be refused for its size and test nothing. */
    private void release(LateWhole late, Attempt next) {
        if (!lateWholes.remove(late)) return;
        Attempt whole = late.whole;
        int written = logs.recordsWrittenInPartsOf(whole);
        if (whole.isNumbered() && (written > 0 || next.isPartOf(whole))) {
            String when = written == 0 ? "before" : written < whole.records.size() ? "between" : "after";
            world.note(SplitCoverage.event(world.scenario, "a late whole came " + when + " its parts"));
        }
        boolean wasLowered = logs.restoreLimit(whole.topic);
        late.arrival.run();
        if (wasLowered && next != whole && dice.percent(70)) logs.lowerLimit(whole.topic, LOWERED_LIMIT_BYTES);
    }

    /** For a batch in doubt the error means "written". For one on its first attempt it means a clash of numbers. */
    private boolean strikeDuplicate(Attempt batch, Wiretap wiretap, Runnable receive) {
        if (duplicateFaults == 0 || !batch.isNumbered()) return false;
        List<Attempt> attempts = wiretap.attemptsOf(batch.records.get(0));
        boolean first = attempts.size() == 1;
        boolean inDoubt = !first
                && attempts.get(attempts.size() - 1) == batch
                && attempts.get(attempts.size() - 2).leftDoubt()
                && logs.holds(batch);
        if (!inDoubt && !(first && makesClashes && dice.percent(30))) return false;
        if (strike(batch, new Effect.Fail(DUPLICATE_SEQUENCE_NUMBER, inDoubt), receive)) {
            duplicateFaults--;
            world.note(inDoubt ? "fault: DUPLICATE_SEQUENCE_NUMBER for a batch in doubt" : CLASH);
        }
        return true;
    }

    /** A batch that a process sends for the first time may be in doubt since an earlier process, and then there is no clash. */
    void leaveOutClashes() {
        makesClashes = false;
    }

    /** Returns false if an older fault struck in its place. */
    private boolean strike(Attempt batch, Effect effect, Runnable receive) {
        Target target = Target.of(ApiKey.PRODUCE).forPartition(batch.topic, batch.partition);
        Rule rule = world.brokers.faults().arm(target, effect, 1);
        receive.run();
        if (rule.hits() == 0) {
            world.brokers.faults().clear(rule);
        } else {
            world.faultTimes.add(world.nanoTime(), world.nanoTime());
            world.trace(() -> effect + " struck " + batch);
        }
        return rule.hits() > 0;
    }
}
