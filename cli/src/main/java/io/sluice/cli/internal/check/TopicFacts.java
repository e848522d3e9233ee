package io.sluice.cli.internal.check;

import java.util.Map;

/**
 * What the cluster says about a topic.
 *
 * @param replicas of the partition that has fewest
 * @param ignoresMessageFormat whether the broker writes the current format whatever the topic says
 */
record TopicFacts(
        String name, int replicas, Map<String, String> configs, short produceVersion, boolean ignoresMessageFormat) {
    int minInSync() {
        return number("min.insync.replicas", 1);
    }

    int maxBatchBytes() {
        return number("max.message.bytes", Integer.MAX_VALUE);
    }

    private int number(String setting, int otherwise) {
        String value = configs.get(setting);
        return value == null ? otherwise : Integer.parseInt(value.strip());
    }
}
