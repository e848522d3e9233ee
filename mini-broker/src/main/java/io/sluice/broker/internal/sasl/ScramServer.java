package io.sluice.broker.internal.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.protocol.internal.sasl.Scram;
import io.sluice.protocol.internal.sasl.ScramFields;
import io.sluice.protocol.internal.sasl.ScramPassword;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import javax.security.sasl.AuthenticationException;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** The broker's side of SCRAM (RFC 5802). It knows the passwords themselves, and gives every user the same salt. */
public final class ScramServer implements ServerLogin {
    private enum Step {
        CHALLENGE,
        CHECK,
        COMPLETE
    }

    private static final byte[] SALT = Scram.randomText().getBytes(UTF_8);

    private final Scram scram;
    private final Function<String, @Nullable String> passwords;
    private final Map<String, ScramPassword> salted;
    private Step step = Step.CHALLENGE;
    private String header = "";
    private String user = "";
    private String nonce = "";
    private String transcript = "";

    /** Takes a lookup from a user to the password, or to null for an unknown user. */
    public ScramServer(Scram scram, Function<String, @Nullable String> passwords) {
        this(scram, passwords, new HashMap<>());
    }

    /** Logins that share the map salt each password only once, as Kafka does when the user is created. */
    public ScramServer(Scram scram, Function<String, @Nullable String> passwords, Map<String, ScramPassword> salted) {
        this.scram = scram;
        this.salted = salted;
        this.passwords = passwords;
    }

    @Override
    public byte[] respond(byte[] message) throws SaslException {
        String text = new String(message, UTF_8);
        String reply = switch (step) {
            case CHALLENGE -> challenge(text);
            case CHECK -> check(text);
            case COMPLETE -> throw new AuthenticationException("The client went on after SCRAM was complete");
        };
        return reply.getBytes(UTF_8);
    }

    private String challenge(String introduction) throws SaslException {
        ScramFields fields = new ScramFields(introduction);
        if (!fields.raw().equals("n")) throw new AuthenticationException("SCRAM channel binding is not supported");
        String authorizationId = Principals.authorizationId(fields.raw());
        header = fields.consumed();
        user = Principals.unescape(fields.text('n'));
        Principals.requireActingAsSelf(authorizationId, user);
        nonce = fields.text('r') + Scram.randomText();
        String challenge =
                "r=" + nonce + ",s=" + Base64.getEncoder().encodeToString(SALT) + ",i=" + Scram.MIN_ITERATIONS;
        transcript = introduction.substring(header.length()) + "," + challenge;
        step = Step.CHECK;
        return challenge;
    }

    private String check(String answer) throws SaslException {
        ScramFields fields = new ScramFields(answer);
        boolean sameHeader = header.equals(new String(fields.bytes('c'), UTF_8));
        // librdkafka before 2.6.1 puts its own nonce in front a second time.
        boolean sameNonce = fields.text('r').endsWith(nonce);
        int proofAt = answer.lastIndexOf(",p=");
        if (!sameHeader || !sameNonce || proofAt < 0) {
            throw new AuthenticationException("The SCRAM answer does not belong to the challenge");
        }
        String password = passwords.apply(user);
        if (password == null) throw Principals.wrongCredentials();
        Scram.Proofs proofs = salted.computeIfAbsent(scram + password, key -> new ScramPassword(scram, password))
                .prove(SALT, Scram.MIN_ITERATIONS, transcript + "," + answer.substring(0, proofAt));
        if (!Scram.matches(proofs.client(), answer.substring(proofAt + 3))) throw Principals.wrongCredentials();
        step = Step.COMPLETE;
        return "v=" + proofs.server();
    }

    @Override
    public boolean isComplete() {
        return step == Step.COMPLETE;
    }

    @Override
    public String principal() {
        return user;
    }
}
