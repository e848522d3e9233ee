package io.sluice.protocol.internal.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.regex.Pattern;
import javax.security.sasl.AuthenticationException;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** The client's side of OAUTHBEARER (RFC 7628). */
public final class BearerClient extends ClientLogin {
    /** Hears that the broker has turned the token down. It may end the login with an exception of its own. */
    public interface RefusalListener {
        void onRefused() throws SaslException;
    }

    public static final String SEPARATOR = "\u0001";

    private static final Pattern TOKEN = Pattern.compile("[\\x21-\\x7e]+");
    private static final Pattern EXTENSION_NAME = Pattern.compile("[A-Za-z]+");
    private static final Pattern EXTENSION_VALUE = Pattern.compile("[\\x20-\\x7e\\t\\r\\n]+");

    private enum Step {
        PRESENT,
        HEAR_VERDICT,
        REFUSED,
        COMPLETE
    }

    private final String token;
    private final Map<String, String> extensions;
    private final RefusalListener listener;
    private Step step = Step.PRESENT;

    public BearerClient(String token, Map<String, String> extensions, RefusalListener listener) {
        super("OAUTHBEARER");
        this.token = token;
        this.extensions = extensions;
        this.listener = listener;
    }

    /** Throws if a message cannot carry this extension. */
    public static void checkExtension(String name, String value) throws AuthenticationException {
        if (!EXTENSION_NAME.matcher(name).matches() || name.equals("auth")) {
            throw new AuthenticationException(
                    "The name of an OAUTHBEARER extension must be letters only, and not auth");
        }
        if (!EXTENSION_VALUE.matcher(value).matches()) {
            throw new AuthenticationException(
                    "OAUTHBEARER extension " + name + " must be printable ASCII, and not empty");
        }
    }

    @Override
    public byte @Nullable [] evaluateChallenge(byte[] challenge) throws SaslException {
        return switch (step) {
            case PRESENT -> present();
            case HEAR_VERDICT -> hear(challenge);
            case REFUSED, COMPLETE ->
                throw new AuthenticationException("The broker went on after its verdict on the token");
        };
    }

    private byte[] present() throws SaslException {
        if (!TOKEN.matcher(token).matches()) {
            throw new AuthenticationException("The OAuth token is empty, or holds spaces or characters outside ASCII");
        }
        StringBuilder message = new StringBuilder("n,," + SEPARATOR + "auth=Bearer " + token + SEPARATOR);
        for (Map.Entry<String, String> extension : extensions.entrySet()) {
            checkExtension(extension.getKey(), extension.getValue());
            message.append(extension.getKey())
                    .append('=')
                    .append(extension.getValue())
                    .append(SEPARATOR);
        }
        step = Step.HEAR_VERDICT;
        return message.append(SEPARATOR).toString().getBytes(UTF_8);
    }

    private byte @Nullable [] hear(byte[] verdict) throws SaslException {
        if (verdict.length == 0) {
            step = Step.COMPLETE;
            return null;
        }
        // Once we acknowledge the refusal, the broker repeats it as an error.
        step = Step.REFUSED;
        listener.onRefused();
        return SEPARATOR.getBytes(UTF_8);
    }

    @Override
    public boolean isComplete() {
        return step == Step.COMPLETE;
    }
}
