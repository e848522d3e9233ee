package io.sluice.producer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Headers kept in a list. */
public final class RecordHeaders implements Headers {
    private final List<Header> headers = new ArrayList<>();

    public RecordHeaders() {}

    /** Starts with these headers; null means none. */
    public RecordHeaders(Header @Nullable [] headers) {
        this(headers == null ? null : Arrays.asList(headers));
    }

    /** Starts with these headers; null means none. */
    public RecordHeaders(@Nullable Iterable<Header> headers) {
        if (headers != null) {
            for (Header header : headers) add(header);
        }
    }

    @Override
    public Headers add(Header header) {
        Objects.requireNonNull(header, "A header cannot be null");
        Objects.requireNonNull(header.key(), "A header's key cannot be null");
        headers.add(header);
        return this;
    }

    @Override
    public Headers add(String key, byte @Nullable [] value) {
        return add(new RecordHeader(key, value));
    }

    @Override
    public Headers remove(String key) {
        headers.removeIf(header -> key.equals(header.key()));
        return this;
    }

    @Override
    public @Nullable Header lastHeader(String key) {
        for (int i = headers.size() - 1; i >= 0; i--) {
            if (key.equals(headers.get(i).key())) return headers.get(i);
        }
        return null;
    }

    @Override
    public Iterable<Header> headers(String key) {
        return headers.stream().filter(header -> key.equals(header.key())).toList();
    }

    @Override
    public Header[] toArray() {
        return headers.toArray(new Header[0]);
    }

    @Override
    public Iterator<Header> iterator() {
        return headers.iterator();
    }

    boolean isEmpty() {
        return headers.isEmpty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RecordHeaders that && headers.equals(that.headers);
    }

    @Override
    public int hashCode() {
        return headers.hashCode();
    }

    @Override
    public String toString() {
        return headers.toString();
    }
}
