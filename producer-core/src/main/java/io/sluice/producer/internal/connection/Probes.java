package io.sluice.producer.internal.connection;

import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.SaslHandshakeRequest;
import io.sluice.protocol.internal.message.SaslHandshakeResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;

/**
 * A broker meets the wrong {@code security.protocol} by hanging up, which is also what it does when it restarts. One
 * harmless question tells the two apart, so that records fail at once only when the mistake is certain.
 */
final class Probes {
    private Probes() {}

    /** On a plaintext link to a port that hung up on TLS. The link carries nothing else, whatever the answer. */
    static void confirmPlaintext(Dialogue dialogue, long nowNanos) {
        FinalRefusal verdict = new FinalRefusal(Step.TLS, Diagnosis.PLAINTEXT_PORT);
        dialogue.ask(
                new ApiVersionsRequest("", ""),
                (short) 0,
                (answer, answeredNanos) -> dialogue.fail(verdict, answeredNanos),
                nowNanos);
    }

    /** Asked for a mechanism that does not exist, a SASL listener lists its own; any other says it expects no login. */
    static void ruleOutSasl(
            Dialogue dialogue, BrokerVersions versions, boolean overTls, LongConsumer then, long nowNanos) {
        short version = versions.highest(ApiKey.SASL_HANDSHAKE, 1, 1);
        if (version == BrokerVersions.NONE) {
            then.accept(nowNanos);
            return;
        }
        ObjLongConsumer<SaslHandshakeResponse> onAnswer = (answer, answeredNanos) -> {
            if (answer.errorCode() != ErrorCode.UNSUPPORTED_SASL_MECHANISM
                    || answer.mechanisms().isEmpty()) {
                then.accept(answeredNanos);
                return;
            }
            String verdict =
                    "this port requires a SASL login, and none is configured. Set security.protocol=%s, and sasl.mechanism to one of %s"
                            .formatted(overTls ? "SASL_SSL" : "SASL_PLAINTEXT", Printable.of(answer.mechanisms()));
            dialogue.fail(new FinalRefusal(Step.SASL, verdict), answeredNanos);
        };
        dialogue.ask(new SaslHandshakeRequest("NONE"), version, onAnswer, nowNanos);
    }
}
