package io.sluice.producer.internal.routing;

import org.jspecify.annotations.Nullable;

/**
 * The settings of the built-in partitioner.
 *
 * @param rack keyless records prefer leaders in this rack; null for no preference
 * @param batchSizeIsSet whether the user chose {@code batch.size}, which then also says how long to stick
 */
public record RoutingRules(
        boolean ignoreKeys, boolean adaptive, @Nullable String rack, boolean batchSizeIsSet) {
    public RoutingRules forBatchSize(boolean isSet) {
        return new RoutingRules(ignoreKeys, adaptive, rack, isSet);
    }
}
