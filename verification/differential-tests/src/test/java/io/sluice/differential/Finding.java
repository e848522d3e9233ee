package io.sluice.differential;

/** One way in which Sluice did worse than Apache's producer, or said something untrue. */
record Finding(Kind kind, String detail) {
    enum Kind {
        NOT_DELIVERED,
        OTHER_PARTITION,
        OTHER_CONTENTS,
        DUPLICATED,
        REORDERED,
        UNTRUE_OUTCOME,
        WRONG_CLUSTER,
        RETURNED_EARLY,
        RETURNED_LATE,
        FAILED_LATER,
        SLOWER,
        MORE_REQUESTS,
        STUCK,
        /** The story could not be played to its end: most likely a bug in this test or in the mini-broker. */
        CRASHED;

        /** Whether unlucky timing can cause it in a producer that is just as good. */
        boolean mayBeLuck() {
            return switch (this) {
                case NOT_DELIVERED, OTHER_PARTITION, DUPLICATED, REORDERED, SLOWER, MORE_REQUESTS, STUCK -> true;
                case RETURNED_EARLY, RETURNED_LATE, FAILED_LATER -> true;
                case OTHER_CONTENTS, UNTRUE_OUTCOME, WRONG_CLUSTER, CRASHED -> false;
            };
        }
    }

    @Override
    public String toString() {
        return kind + ": " + detail;
    }
}
