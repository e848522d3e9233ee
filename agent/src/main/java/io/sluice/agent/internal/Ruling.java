package io.sluice.agent.internal;

import org.jspecify.annotations.Nullable;

/**
 * What the agent knows about one producer before Sluice has looked at its settings. It is the one class that this
 * package shares with the isolated one.
 *
 * @param release Sluice's, from the jar's manifest
 * @param exclusion how the user has asked for this producer to stay Apache's, or null
 * @param obstacle why it cannot be switched whatever its other settings are, or null
 * @param spoolDirectory its {@code spool.dir}, or null if it asks for no spool
 * @param forFlink whether it is the subclass that {@link FlinkProducerRewriter} has rewritten
 */
public record Ruling(
        String release,
        boolean reportOnly,
        @Nullable String exclusion,
        @Nullable String obstacle,
        @Nullable String spoolDirectory,
        boolean forFlink) {

    /** The producer's own setting that opts it out. */
    public static final String ENABLED = "sluice.enabled";

    public static final String HOW_TO_DRAIN = "Records that are left in a spool.dir stay there until"
            + " `sluice spool drain`, or a switched producer, sends them";

    public boolean asksForSpool() {
        return spoolDirectory != null;
    }

    /**
     * Whether the constructor must fail rather than fall back. Apache's producer ignores {@code spool.dir}, so an
     * application that counts on a spool would lose its records in the next outage.
     */
    public boolean forbidsFallback() {
        return asksForSpool() && !reportOnly && exclusion == null;
    }
}
