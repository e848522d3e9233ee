package io.sluice.protocol.internal.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import javax.security.sasl.AuthenticationException;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** The client's side of SCRAM (RFC 5802), in which the broker too must prove that it knows the password. */
public final class ScramClient extends ClientLogin {
    /** Kafka stores at most 16,384. The limit keeps a peer from making us hash for minutes. */
    private static final int MAX_ITERATIONS = 1_000_000;

    private enum Step {
        INTRODUCE,
        PROVE,
        VERIFY,
        COMPLETE
    }

    private final ScramPassword password;
    private final String nonce;
    private final String introduction;
    private Step step = Step.INTRODUCE;
    private String expectedSignature = "";

    /** With {@code delegationToken}, the user and password are a token's id and HMAC. */
    public ScramClient(Scram scram, String user, String password, boolean delegationToken) {
        this(user, new ScramPassword(scram, password), delegationToken);
    }

    /** Logins that share the password salt it only once. */
    public ScramClient(String user, ScramPassword password, boolean delegationToken) {
        this(user, password, delegationToken, Scram.randomText());
    }

    ScramClient(String user, ScramPassword password, boolean delegationToken, String nonce) {
        super(password.scram().mechanism());
        this.password = password;
        this.nonce = nonce;
        this.introduction = "n=" + Scram.escapeName(user) + ",r=" + nonce + (delegationToken ? ",tokenauth=true" : "");
    }

    @Override
    public byte @Nullable [] evaluateChallenge(byte[] challenge) throws SaslException {
        return switch (step) {
            case INTRODUCE -> introduce();
            case PROVE -> prove(new String(challenge, UTF_8));
            case VERIFY -> {
                verify(new String(challenge, UTF_8));
                yield null;
            }
            case COMPLETE -> throw new AuthenticationException("The broker went on after SCRAM was complete");
        };
    }

    private byte[] introduce() {
        step = Step.PROVE;
        return ("n,," + introduction).getBytes(UTF_8);
    }

    private byte[] prove(String challenge) throws SaslException {
        ScramFields fields = new ScramFields(challenge);
        String fullNonce = fields.text('r');
        byte[] salt = fields.bytes('s');
        int iterations = fields.number('i');
        if (!fullNonce.startsWith(nonce)) {
            throw new AuthenticationException("The broker's SCRAM nonce does not begin with ours");
        }
        if (iterations < Scram.MIN_ITERATIONS || iterations > MAX_ITERATIONS) {
            throw new AuthenticationException("The broker asks for " + iterations + " SCRAM iterations, outside "
                    + Scram.MIN_ITERATIONS + " to " + MAX_ITERATIONS);
        }
        String answer = "c=biws,r=" + fullNonce; // biws is "n,," in Base64
        Scram.Proofs proofs = password.prove(salt, iterations, introduction + "," + challenge + "," + answer);
        expectedSignature = proofs.server();
        step = Step.VERIFY;
        return (answer + ",p=" + proofs.client()).getBytes(UTF_8);
    }

    private void verify(String verdict) throws SaslException {
        if (verdict.startsWith("e=")) {
            throw new AuthenticationException("The broker refused the user name or password");
        }
        if (!Scram.matches(expectedSignature, new ScramFields(verdict).text('v'))) {
            throw new AuthenticationException("The broker's SCRAM signature is wrong: it does not know this password");
        }
        step = Step.COMPLETE;
    }

    @Override
    public boolean isComplete() {
        return step == Step.COMPLETE;
    }
}
