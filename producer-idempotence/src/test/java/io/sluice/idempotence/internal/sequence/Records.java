package io.sluice.idempotence.internal.sequence;

import java.util.List;
import java.util.stream.IntStream;

/** A batch of the records numbered from {@code first}. */
final class Records extends BatchDescriptor {
    final int first;
    private final int count;

    Records(int first, int count) {
        this.first = first;
        this.count = count;
    }

    @Override
    public int recordCount() {
        return count;
    }

    List<Integer> numbers() {
        return IntStream.range(first, first + count).boxed().toList();
    }

    List<Records> halves() {
        return List.of(new Records(first, count / 2), new Records(first + count / 2, count - count / 2));
    }

    /** As "id/epoch/sequence". */
    String label() {
        return producerId().id() + "/" + producerId().epoch() + "/" + baseSequence();
    }
}
