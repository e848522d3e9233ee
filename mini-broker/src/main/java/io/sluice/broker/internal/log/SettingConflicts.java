package io.sluice.broker.internal.log;

import static io.sluice.broker.internal.log.TopicSetting.CLEANUP_POLICY;
import static io.sluice.broker.internal.log.TopicSetting.LOCAL_RETENTION_BYTES;
import static io.sluice.broker.internal.log.TopicSetting.LOCAL_RETENTION_MS;
import static io.sluice.broker.internal.log.TopicSetting.MAX_COMPACTION_LAG_MS;
import static io.sluice.broker.internal.log.TopicSetting.MIN_COMPACTION_LAG_MS;
import static io.sluice.broker.internal.log.TopicSetting.REMOTE_COPY_LAG_BYTES;
import static io.sluice.broker.internal.log.TopicSetting.REMOTE_COPY_LAG_MS;
import static io.sluice.broker.internal.log.TopicSetting.REMOTE_LOG_COPY_DISABLE;
import static io.sluice.broker.internal.log.TopicSetting.REMOTE_LOG_DELETE_ON_DISABLE;
import static io.sluice.broker.internal.log.TopicSetting.REMOTE_STORAGE_ENABLE;
import static io.sluice.broker.internal.log.TopicSetting.RETENTION_BYTES;
import static io.sluice.broker.internal.log.TopicSetting.RETENTION_MS;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Refuses topic settings that are valid alone but not together, as a Kafka cluster with tiered storage would. */
final class SettingConflicts {
    private static final long SAME_AS_RETENTION = -2;

    private SettingConflicts() {}

    static void check(TopicConfig config) {
        if (config.get(MIN_COMPACTION_LAG_MS) > config.get(MAX_COMPACTION_LAG_MS)) {
            throw conflict(config, MIN_COMPACTION_LAG_MS, "at most " + MAX_COMPACTION_LAG_MS.key());
        }
        if (!config.isOn(REMOTE_STORAGE_ENABLE)) return;
        if (config.compacts()) {
            throw conflict(config, CLEANUP_POLICY, "delete or empty with " + REMOTE_STORAGE_ENABLE.key());
        }
        checkLocalRetention(config, RETENTION_MS, LOCAL_RETENTION_MS, REMOTE_COPY_LAG_MS);
        checkLocalRetention(config, RETENTION_BYTES, LOCAL_RETENTION_BYTES, REMOTE_COPY_LAG_BYTES);
    }

    static void checkChange(TopicConfig before, TopicConfig after) {
        if (before.isOn(REMOTE_STORAGE_ENABLE)
                && !after.isOn(REMOTE_STORAGE_ENABLE)
                && !after.isOn(REMOTE_LOG_DELETE_ON_DISABLE)) {
            throw conflict(after, REMOTE_LOG_DELETE_ON_DISABLE, "true to turn off " + REMOTE_STORAGE_ENABLE.key());
        }
    }

    /** A negative retention means no limit. */
    private static void checkLocalRetention(
            TopicConfig config, TopicSetting total, TopicSetting local, TopicSetting copyLag) {
        long totalLimit = config.get(total);
        long localLimit = config.get(local) == SAME_AS_RETENTION ? totalLimit : config.get(local);
        if (totalLimit >= 0 && (localLimit < 0 || localLimit > totalLimit)) {
            throw conflict(config, local, "-2, or from 0 to " + total.key());
        }
        if (localLimit >= 0 && config.get(copyLag) > localLimit) {
            throw conflict(config, copyLag, "at most " + local.key());
        }
        if (config.isOn(REMOTE_LOG_COPY_DISABLE) && config.deletes() && localLimit != totalLimit) {
            throw conflict(config, local, "-2 or equal to " + total.key() + " with " + REMOTE_LOG_COPY_DISABLE.key());
        }
    }

    private static Refusal conflict(TopicConfig config, TopicSetting setting, String allowed) {
        return new Refusal(
                ErrorCode.INVALID_CONFIG, setting.key() + " is " + config.text(setting) + ", but must be " + allowed);
    }
}
