package io.sluice.differential;

/**
 * What some stories add up to. It shows that a run without findings had something to compare.
 *
 * @param unfinishedByApache the stories in which Apache's producer ran out of time, so that later rounds were not compared
 */
record Totals(int stories, int unfinishedByApache, long records, long deliveredByApache, long deliveredBySluice) {
    static final Totals NONE = new Totals(0, 0, 0, 0, 0);

    static Totals of(Story story, StoryResult apache, StoryResult sluice) {
        long records =
                story.rounds.stream().mapToLong(round -> round.burst.count).sum();
        return new Totals(1, apache.stuckAt == null ? 0 : 1, records, apache.delivered(), sluice.delivered());
    }

    Totals plus(Totals other) {
        return new Totals(
                stories + other.stories,
                unfinishedByApache + other.unfinishedByApache,
                records + other.records,
                deliveredByApache + other.deliveredByApache,
                deliveredBySluice + other.deliveredBySluice);
    }

    @Override
    public String toString() {
        return "%d stories with %d records. Sluice delivered %d, and Apache's producer %d; it ran out of time in %d stories."
                .formatted(stories, records, deliveredBySluice, deliveredByApache, unfinishedByApache);
    }
}
