package io.sluice.benchmarks.internal.compare;

import java.util.List;

/** One comparison: entrants that take turns, and the targets that their medians are held to. */
record Row(String name, String title, Method method, List<Entrant> entrants, List<Target> targets) {
    enum Method {
        /** Each entrant keeps its JVM, and is warmed up until the JIT has finished or the time for that is up. */
        WARMED_UP,
        /** Each entrant keeps its JVM, and has a few runs unmeasured. The JIT may still be at work afterwards. */
        BRIEFLY_WARMED_UP,
        /** Each entrant keeps its JVM; speed is not what is measured. */
        NOT_WARMED_UP,
        /** Each run is a new JVM, which floods with a fixed number of records. */
        EARLY,
        NEW_PRODUCER_EACH_RUN,
        NEW_BROKER_EACH_RUN,
        NEW_COMMAND_EACH_RUN,
        NEW_FLINK_JOB_EACH_RUN;

        boolean keepsItsJvm() {
            return this == WARMED_UP || this == BRIEFLY_WARMED_UP || this == NOT_WARMED_UP;
        }

        boolean needsWarmBroker() {
            return this != NOT_WARMED_UP && this != NEW_BROKER_EACH_RUN;
        }
    }
}
