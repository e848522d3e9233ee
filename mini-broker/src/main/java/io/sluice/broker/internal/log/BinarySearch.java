package io.sluice.broker.internal.log;

import java.util.List;
import java.util.function.ToLongFunction;

/** Binary search by a key that rises along a list. */
final class BinarySearch {
    private BinarySearch() {}

    /** The index of the first element whose key reaches the target, or the list's size. */
    static <T> int firstAtLeast(List<T> sorted, ToLongFunction<T> key, long target) {
        int low = 0;
        int high = sorted.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (key.applyAsLong(sorted.get(middle)) < target) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
