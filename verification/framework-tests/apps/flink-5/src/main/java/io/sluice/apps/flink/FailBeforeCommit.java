package io.sluice.apps.flink;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.util.Collector;

/**
 * Fails a job once, after a checkpoint is complete and before the sink has committed its transaction. It runs on the
 * sink's thread. So while it waits for the checkpoint's file, the sink cannot hear that the checkpoint is complete.
 */
final class FailBeforeCommit extends RichFlatMapFunction<Long, String>
        implements CheckpointedFunction, CheckpointListener {
    static final String MESSAGE = "failing between a checkpoint and its commit";

    /** Enough for the sink to have given a producer a second transactional id. */
    private static final int COMMITS_BEFORE_FAILURE = 3;

    private static final long serialVersionUID = 1;

    private final String checkpoints;

    private transient boolean restored;
    private transient int commits;
    private transient boolean hasNewRecords;
    private transient long uncommittedCheckpoint;

    FailBeforeCommit(Path checkpoints) {
        this.checkpoints = checkpoints.toString();
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {
        restored = context.isRestored();
    }

    @Override
    public void flatMap(Long number, Collector<String> sink) throws InterruptedException {
        sink.collect(number.toString()); // before a failure, this one goes into a transaction that must be aborted
        hasNewRecords = true;
        if (restored) {
            if (number % 20 == 0) Thread.sleep(1); // lets a few more checkpoints happen
            return;
        }
        if (uncommittedCheckpoint != 0 && commits >= COMMITS_BEFORE_FAILURE) {
            String job = getRuntimeContext().getJobInfo().getJobId().toString();
            Path complete = Path.of(checkpoints, job, "chk-" + uncommittedCheckpoint, "_metadata");
            while (!Files.exists(complete)) Thread.sleep(10);
            System.out.println(MESSAGE + " to " + Path.of(checkpoints).getFileName());
            throw new IllegalStateException(MESSAGE);
        }
        Thread.sleep(10); // the input must outlast the checkpoints before the failure
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
        uncommittedCheckpoint = hasNewRecords ? context.getCheckpointId() : 0;
        hasNewRecords = false;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        if (checkpointId != uncommittedCheckpoint) return;
        uncommittedCheckpoint = 0;
        commits++;
    }
}
