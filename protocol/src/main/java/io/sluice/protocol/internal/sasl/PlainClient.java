package io.sluice.protocol.internal.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The client's side of PLAIN (RFC 4616). */
public final class PlainClient extends ClientLogin {
    private final String user;
    private final String password;
    private boolean complete;

    public PlainClient(String user, String password) {
        super("PLAIN");
        this.user = user;
        this.password = password;
    }

    @Override
    public byte[] evaluateChallenge(byte[] challenge) {
        complete = true;
        return ("\0" + user + "\0" + password).getBytes(UTF_8);
    }

    @Override
    public boolean isComplete() {
        return complete;
    }
}
