package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.load.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Measures one row. Its entrants take turns, so that a change in the machine's speed falls on all of them. */
final class Race implements AutoCloseable {
    /** Code that runs once per batch gets hot late, and bit by bit, so one quiet run proves little. */
    private static final int QUIET_RUNS = 3;

    private static final int BRIEF_WARM_UPS = 3;

    private static final double QUIET_JIT_PERCENT = 2;

    private final Row row;
    private final Options options;
    private final Duration runLength;
    private final List<Lane> lanes = new ArrayList<>();

    Race(Row row, Options options) {
        this.row = row;
        this.options = options;
        runLength = Duration.ofMillis(options.runMillis);
    }

    void enter(Entrant entrant, Brokers brokers) throws IOException {
        Lane lane = new Lane(entrant, row.method(), brokers, options);
        lanes.add(lane);
        if (row.method() == Row.Method.WARMED_UP) {
            warmUp(lane, options.mostWarmUps);
        } else if (row.method() == Row.Method.BRIEFLY_WARMED_UP) {
            warmUp(lane, Math.min(BRIEF_WARM_UPS, options.mostWarmUps));
        }
    }

    Result run(String conditions) throws IOException {
        Result result = new Result(row, conditions);
        for (int round = 0; round < options.runs; round++) {
            for (Lane lane : lanes) {
                result.add(
                        lane.entrant().label(),
                        lane.run(runLength.multipliedBy(lane.entrant().lengthFactor())));
            }
            Collections.rotate(lanes, -1);
        }
        lanes.forEach(Lane::checkAgainstBroker);
        return result;
    }

    @Override
    public void close() throws IOException {
        for (Lane lane : lanes) {
            lane.close();
        }
    }

    private void warmUp(Lane lane, int mostRuns) throws IOException {
        int quietRuns = 0;
        for (int run = 0; run < mostRuns && quietRuns < QUIET_RUNS; run++) {
            double compilingPercent = lane.run(runLength).orZero(Metric.COMPILING);
            quietRuns = compilingPercent < QUIET_JIT_PERCENT ? quietRuns + 1 : 0;
        }
    }
}
