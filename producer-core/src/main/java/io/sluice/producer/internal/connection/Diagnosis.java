package io.sluice.producer.internal.connection;

import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.protocol.internal.net.FrameSizeException;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import javax.security.sasl.AuthenticationException;
import org.jspecify.annotations.Nullable;

/** Turns whatever broke a connection into what its user should hear: the cause, the cure, and whether waiting helps. */
final class Diagnosis {
    private static final int MAX_CAUSES = 16;

    private record Finding(Step step, boolean canHeal, String why) {}

    private Diagnosis() {}

    /**
     * @param hasWorked whether these settings have been accepted before. A refusal is then most likely a broker's restart,
     *     a rotation of secrets or a limit on logins, and records should wait for it to pass
     */
    static ConnectionFailure of(String address, Step step, Throwable cause, boolean hasWorked) {
        Finding finding = judge(step, cause);
        String opening = switch (finding.step()) {
            case DNS -> "Cannot look up ";
            case TCP -> "Cannot connect to ";
            case TLS -> "TLS failed with ";
            case VERSIONS ->
                cause instanceof WrongBrokerException ? "The wrong broker answers at " : "No Kafka broker answered at ";
            case SASL -> "Cannot log in to ";
            case REQUESTS -> "Lost the connection to ";
        };
        return new ConnectionFailure(
                opening + Printable.of(address) + ": " + finding.why(),
                finding.step(),
                finding.canHeal() || hasWorked,
                cause instanceof FinalRefusal ? null : cause);
    }

    static SocketTimeoutException timeout(String what, long limitNanos, String setting) {
        return new SocketTimeoutException(
                what + " within " + TimeUnit.NANOSECONDS.toMillis(limitNanos) + " ms (" + setting + ")");
    }

    /** Whether the peer closed or reset the connection without sending anything. A failed write is a bare IOException. */
    static boolean isHangUp(Throwable cause) {
        return cause instanceof EOFException
                || cause instanceof SocketException
                || (cause.getClass() == IOException.class && cause.getCause() == null);
    }

    private static Finding judge(Step step, Throwable cause) {
        if (cause instanceof FinalRefusal refusal) return new Finding(refusal.step(), false, messageOf(refusal));
        if (cause instanceof AuthenticationException) return new Finding(step, false, messageOf(cause));
        if (cause instanceof FrameSizeException size) return ofLength(step, size);
        // Under TLS 1.3 the broker accepts or refuses our certificate only after our side of the handshake is over.
        if (cause instanceof SSLException tls && (step == Step.TLS || step == Step.VERSIONS)) return ofTls(tls);
        if (cause instanceof UnknownHostException) {
            return new Finding(step, true, "the host name is unknown (" + Printable.of(messageOf(cause)) + ")");
        }
        if (cause instanceof EOFException) return new Finding(step, true, "the other end closed the connection");
        if (cause instanceof IOException) return new Finding(step, true, messageOf(cause));
        return new Finding(step, !(cause instanceof LinkageError), cause.toString());
    }

    private static Finding ofLength(Step step, FrameSizeException size) {
        if (step == Step.VERSIONS && size.looksLikeTls()) {
            return new Finding(
                    Step.TLS,
                    false,
                    "this port expects TLS, and was sent plaintext. Set security.protocol to SSL or SASL_SSL");
        }
        // A load balancer with no broker behind it may answer in HTTP, so this can pass.
        String likely = size.looksLikeHttp()
                ? "this port speaks HTTP. Is it that of a REST proxy, a registry or a console?"
                : "the peer is probably not a Kafka broker, or a proxy has damaged the stream";
        return new Finding(step, true, likely + " (" + size.getMessage() + ")");
    }

    /** The JDK tells some of these apart only in its messages. Whatever is not recognised is quoted, and retried. */
    private static Finding ofTls(SSLException failure) {
        String said = Printable.of(messageOf(failure));
        String why = ofCertificate(failure);
        if (why == null) why = ofNegotiation(said);
        return new Finding(Step.TLS, why == null, why == null ? said : why);
    }

    private static @Nullable String ofCertificate(SSLException failure) {
        Throwable expired = find(failure, CertificateExpiredException.class);
        if (expired != null) return "the broker's certificate has expired (" + expired.getMessage() + "). Renew it";
        Throwable early = find(failure, CertificateNotYetValidException.class);
        if (early != null) {
            return "the broker's certificate is not valid yet (" + early.getMessage() + "). Check this machine's clock";
        }
        Throwable refused = find(failure, CertificateException.class);
        if (refused == null) return null;
        String said = Printable.of(messageOf(refused));
        if (said.startsWith("No subject alternative") || said.startsWith("No name matching")) {
            return "the broker's certificate is not for this host name (" + said
                    + "). Use a name that it lists, in bootstrap.servers and in the broker's advertised.listeners";
        }
        CertPathValidatorException invalid = find(failure, CertPathValidatorException.class);
        if (invalid != null
                && invalid.getReason() == CertPathValidatorException.BasicReason.UNDETERMINED_REVOCATION_STATUS) {
            return null;
        }
        if (invalid != null || find(failure, CertPathBuilderException.class) != null) {
            return "the broker's certificate is not trusted. Put its CA in ssl.truststore.location (" + said + ")";
        }
        return "the broker's certificate was rejected: " + said;
    }

    private static @Nullable String ofNegotiation(String said) {
        if (said.contains("certificate_required")
                || said.contains("bad_certificate")
                || said.contains("certificate_unknown")
                || said.contains("unknown_ca")
                || said.contains("certificate_expired")
                || said.contains("certificate_revoked")) {
            return "the broker wants a client certificate that it trusts (" + said + "). Check ssl.keystore.location";
        }
        if (said.contains("protocol_version")
                || said.contains("No appropriate protocol")
                || said.contains("not accepted by client preferences")) {
            return "no TLS version suits both sides (" + said + "). Check ssl.enabled.protocols and ssl.cipher.suites";
        }
        if (said.contains("handshake_failure")) {
            return "the broker refused the handshake (" + said
                    + "). No cipher suite suits both sides, or it wants a client certificate";
        }
        return null;
    }

    private static <T extends Throwable> @Nullable T find(Throwable failure, Class<T> type) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (type.isInstance(cause)) return type.cast(cause);
        }
        return null;
    }

    private static String messageOf(Throwable failure) {
        return Objects.requireNonNullElse(
                failure.getMessage(), failure.getClass().getSimpleName());
    }
}
