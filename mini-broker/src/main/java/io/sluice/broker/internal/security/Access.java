package io.sluice.broker.internal.security;

import io.sluice.broker.internal.sasl.BearerServer;
import io.sluice.broker.internal.sasl.PlainServer;
import io.sluice.broker.internal.sasl.ScramServer;
import io.sluice.broker.internal.sasl.ServerLogin;
import io.sluice.protocol.internal.sasl.Scram;
import io.sluice.protocol.internal.sasl.ScramPassword;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

/** Who may log in, how and for how long, and which topics they are denied. With no mechanism, nobody logs in. */
public final class Access {
    /** The user of a connection with neither a login nor a client certificate. */
    public static final String ANONYMOUS = "ANONYMOUS";

    public static final List<String> MECHANISMS = List.of("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER");

    private final Map<String, String> passwords = new HashMap<>();
    private final Map<String, ScramPassword> saltedPasswords = new HashMap<>();
    private final Map<String, BearerServer.Grant> tokens = new HashMap<>();
    private final Map<String, Set<String>> deniedTopics = new HashMap<>();
    private List<String> mechanisms = List.of();
    private Duration sessionLifetime = Duration.ZERO;

    /** Demands a login of each new connection. A lifetime of zero means that it never has to be repeated. */
    public void requireLogin(List<String> offered, Duration lifetime) {
        mechanisms = List.copyOf(offered);
        sessionLifetime = lifetime;
    }

    public void setPassword(String user, String password) {
        passwords.put(user, password);
        saltedPasswords.clear();
    }

    public void acceptToken(String token, String user, long expiryMillis) {
        tokens.put(token, new BearerServer.Grant(user, expiryMillis));
    }

    public void deny(String user, String topic) {
        deniedTopics.computeIfAbsent(user, absent -> new HashSet<>()).add(topic);
    }

    public void allow(String user, String topic) {
        Set<String> denied = deniedTopics.get(user);
        if (denied != null) denied.remove(topic);
    }

    public boolean allows(String user, String topic) {
        return !deniedTopics.getOrDefault(user, Set.of()).contains(topic);
    }

    public List<String> mechanisms() {
        return mechanisms;
    }

    Duration sessionLifetime() {
        return sessionLifetime;
    }

    ServerLogin begin(String mechanism, LongSupplier wallClock) {
        if (mechanism.equals("PLAIN")) return new PlainServer(passwords::get);
        Scram scram = Scram.named(mechanism);
        if (scram != null) return new ScramServer(scram, passwords::get, saltedPasswords);
        return new BearerServer(token -> {
            BearerServer.Grant grant = tokens.get(token);
            return grant != null && grant.expiryMillis() > wallClock.getAsLong() ? grant : null;
        });
    }
}
