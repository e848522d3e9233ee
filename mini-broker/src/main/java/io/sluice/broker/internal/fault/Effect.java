package io.sluice.broker.internal.fault;

import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;

/** What a fault does to a request. Where {@code applied} is true, the request is carried out first. */
public sealed interface Effect {
    /** The answer is an error. In a Produce request, only the partitions that the rule names get it. */
    record Fail(short code, boolean applied) implements Effect {
        public Fail(ErrorCode error, boolean applied) {
            this(error.code(), applied);
        }

        public ErrorCode error() {
            return ErrorCode.forCode(code);
        }
    }

    /** A SaslAuthenticate request fails with this message, and the connection is closed. */
    record RefuseLogin(String message) implements Effect {}

    /** The connection is closed in place of an answer. */
    record Disconnect(boolean applied) implements Effect {}

    /** The connection is reset (TCP RST) in place of an answer. */
    record Reset() implements Effect {}

    /** The connection stays open, but nothing on it is ever answered again. */
    record GoSilent(boolean applied) implements Effect {}

    /** The request waits, or its answer does, and the connection's later requests wait behind it. */
    record Delay(Duration time, boolean applied) implements Effect {}

    /** The request is carried out when the rule is cleared, whether or not its connection is still there. */
    record Hold(boolean disconnect) implements Effect {}

    /** The connection is closed now, and the request is carried out later. */
    record ApplyLate(Duration time) implements Effect {}

    /** The connection is closed when half of the request has been read. */
    record CutRequest() implements Effect {}

    /** The request is carried out, and the connection is closed when half of the answer has been written. */
    record CutResponse() implements Effect {}

    /** The answer names a throttle time. The node waits that long after answering, or below Produce 6 before. */
    record Throttle(Duration time) implements Effect {}
}
