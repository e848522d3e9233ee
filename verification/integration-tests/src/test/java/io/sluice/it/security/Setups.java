package io.sluice.it.security;

import static io.sluice.it.security.SecureCluster.MODULES;
import static io.sluice.it.security.SecureCluster.PASSWORD;
import static io.sluice.it.security.SecureCluster.SCRAM_PASSWORD;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** The settings that people bring to a {@link SecureCluster}: those that must work, and their usual mistakes. */
final class Setups {
    /** {@code cause} is what the failure must say, and is empty if there must be none. */
    record Setup(String name, Properties settings, String cause) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static final String WRONG = "wrong-s3cret";

    private final SecureCluster cluster;
    private final Credential client;
    private final Path ca;

    Setups(SecureCluster cluster) throws IOException {
        this.cluster = cluster;
        client = cluster.authority.issue("app");
        ca = Files.writeString(file("ca.pem"), cluster.authority.certificatePem());
    }

    Credential client() {
        return client;
    }

    List<Setup> working() throws IOException, GeneralSecurityException {
        List<Setup> all = workingTls();
        all.addAll(workingLogins());
        return all;
    }

    private List<Setup> workingTls() throws IOException, GeneralSecurityException {
        List<Setup> all = new ArrayList<>();
        for (String type : List.of("JKS", "PKCS12")) {
            all.add(works(
                    "mutual TLS with " + type,
                    at(
                            "MUTUAL",
                            "SSL",
                            "ssl.truststore.type=" + type,
                            "ssl.truststore.location=" + cluster.authority.writeTrustStore(file("trust." + type), type),
                            "ssl.truststore.password=" + Credential.STORE_PASSWORD,
                            "ssl.keystore.type=" + type,
                            "ssl.keystore.location=" + client.writeKeyStore(file("key." + type), type),
                            "ssl.keystore.password=" + Credential.STORE_PASSWORD)));
        }
        all.add(works("TLS", trusting("TLS", "SSL")));
        all.add(works(
                "TLS 1.2 with one cipher suite",
                trusting(
                        "TLS",
                        "SSL",
                        "ssl.enabled.protocols=TLSv1.2",
                        "ssl.cipher.suites=TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256")));
        all.add(works(
                "TLS by address, host check off",
                trusting("TLS", "SSL", byAddress("TLS"), "ssl.endpoint.identification.algorithm=")));
        all.add(works(
                "mutual TLS with inline PEM",
                at(
                        "MUTUAL",
                        "SSL",
                        "ssl.truststore.type=PEM",
                        "ssl.truststore.certificates="
                                + cluster.authority.certificatePem().replace('\n', ' '),
                        "ssl.keystore.type=PEM",
                        "ssl.keystore.key=" + client.keyPem().replace('\n', ' '),
                        "ssl.keystore.certificate.chain=" + client.certificatePem())));
        all.add(works(
                "mutual TLS in librdkafka's words",
                at(
                        "MUTUAL",
                        "ssl",
                        "ssl.ca.location=" + ca,
                        "ssl.certificate.location=" + Files.writeString(file("app.pem"), client.certificatePem()),
                        "ssl.key.location=" + Files.writeString(file("app.key"), client.keyPem()))));
        return all;
    }

    private List<Setup> workingLogins() {
        List<Setup> all = new ArrayList<>();
        for (String mechanism : List.of("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI")) {
            all.add(works(mechanism, at("LOGIN", "SASL_PLAINTEXT", login(mechanism))));
            all.add(works(mechanism + " over TLS", trusting("BOTH", "SASL_SSL", login(mechanism))));
        }
        all.add(works(
                "SCRAM in librdkafka's words",
                at(
                        "LOGIN",
                        "sasl_plaintext",
                        "sasl.mechanisms=SCRAM-SHA-512",
                        "sasl.username=app",
                        "sasl.password=" + SCRAM_PASSWORD)));
        all.add(works(
                "GSSAPI from a ticket cache",
                at(
                        "LOGIN",
                        "SASL_PLAINTEXT",
                        "sasl.kerberos.service.name=kafka",
                        "sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required useTicketCache=true ticketCache=\""
                                + file("app.cache") + "\";")));
        all.add(works(
                "GSSAPI in librdkafka's words",
                at(
                        "LOGIN",
                        "SASL_PLAINTEXT",
                        "sasl.kerberos.service.name=kafka",
                        "sasl.kerberos.principal=app",
                        "sasl.kerberos.keytab=" + file("app.keytab"))));
        all.add(
                works(
                        "an unsigned token",
                        at(
                                "LOGIN",
                                "SASL_PLAINTEXT",
                                "sasl.mechanism=OAUTHBEARER",
                                "sasl.jaas.config=" + MODULES
                                        + "oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub=\"app\";")));
        return all;
    }

    List<Setup> mistaken() {
        String stranger = Credential.authority("stranger").certificatePem();
        return List.of(
                new Setup(
                        "wrong PLAIN password",
                        at("LOGIN", "SASL_PLAINTEXT", password("PLAIN", WRONG)),
                        "refused the user name or password"),
                new Setup(
                        "wrong SCRAM password",
                        trusting("BOTH", "SASL_SSL", password("SCRAM-SHA-512", WRONG)),
                        "refused the user name or password"),
                new Setup(
                        "wrong mechanism",
                        trusting("RENEWING", "SASL_SSL", login("PLAIN")),
                        "Set sasl.mechanism to one of [SCRAM-SHA-256]"),
                new Setup(
                        "wrong OAuth secret",
                        at("LOGIN", "SASL_PLAINTEXT", oauth(WRONG, 3600)),
                        "answered HTTP 401 (invalid_client"),
                new Setup(
                        "expired token",
                        at("LOGIN", "SASL_PLAINTEXT", oauth(TokenServer.CLIENT_SECRET, -300)),
                        "refused the token"),
                new Setup(
                        "wrong Kerberos service",
                        at("LOGIN", "SASL_PLAINTEXT", login("GSSAPI")[1], "sasl.kerberos.service.name=other"),
                        "no access to the service other"),
                new Setup(
                        "wrong Kerberos principal",
                        at(
                                "LOGIN",
                                "SASL_PLAINTEXT",
                                "sasl.kerberos.service.name=kafka",
                                "sasl.jaas.config=" + cluster.kerberosEntry("app.keytab", "nobody")),
                        "neither the keytab nor the ticket cache"),
                new Setup(
                        "untrusted certificate",
                        at("TLS", "SSL", "ssl.truststore.certificates=" + stranger),
                        "certificate is not trusted"),
                new Setup("expired certificate", trusting("EXPIRED", "SSL"), "certificate has expired"),
                new Setup("wrong host name", trusting("TLS", "SSL", byAddress("TLS")), "not for this host name"),
                new Setup("no client certificate", trusting("MUTUAL", "SSL"), "wants a client certificate"),
                new Setup(
                        "no client certificate, TLS 1.2",
                        trusting("MUTUAL", "SSL", "ssl.protocol=TLSv1.2"),
                        "wants a client certificate"),
                new Setup(
                        "no shared cipher suite",
                        trusting("TLS", "SSL", "ssl.cipher.suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"),
                        "No cipher suite suits both"),
                new Setup("plaintext to a TLS port", at("TLS", "PLAINTEXT"), "this port expects TLS"),
                new Setup("TLS to a plaintext port", trusting("PLAINTEXT", "SSL"), "this port speaks plaintext"),
                new Setup(
                        "TLS to a plaintext SASL port",
                        trusting("LOGIN", "SASL_SSL", login("PLAIN")),
                        "this port speaks plaintext"),
                new Setup("no SASL on a SASL port", at("LOGIN", "PLAINTEXT"), "requires a SASL login"),
                new Setup("no SASL on a SASL and TLS port", trusting("BOTH", "SSL"), "Set security.protocol=SASL_SSL"),
                new Setup(
                        "SASL on a port without",
                        at("PLAINTEXT", "SASL_PLAINTEXT", login("PLAIN")),
                        "expects no SASL login"));
    }

    Properties at(String listener, String protocol, String... pairs) {
        Properties settings = new Properties();
        settings.put("bootstrap.servers", cluster.kafka.bootstrapServers(listener));
        settings.put("security.protocol", protocol);
        for (String pair : pairs) {
            String[] keyAndValue = pair.split("=", 2);
            settings.put(keyAndValue[0], keyAndValue[1]);
        }
        return settings;
    }

    Properties trusting(String listener, String protocol, String... pairs) {
        Properties settings = at(listener, protocol, pairs);
        settings.put("ssl.truststore.type", "PEM");
        settings.put("ssl.truststore.location", ca.toString());
        return settings;
    }

    String[] login(String mechanism) {
        return switch (mechanism) {
            case "OAUTHBEARER" -> oauth(TokenServer.CLIENT_SECRET, 3600);
            case "GSSAPI" ->
                new String[] {
                    "sasl.kerberos.service.name=kafka",
                    "sasl.jaas.config=" + cluster.kerberosEntry("app.keytab", "app@SLUICE.TEST")
                };
            default -> password(mechanism, mechanism.equals("PLAIN") ? PASSWORD : SCRAM_PASSWORD);
        };
    }

    String[] oauth(String secret, int tokenLifeSeconds) {
        return new String[] {
            "sasl.mechanism=OAUTHBEARER",
            "sasl.login.callback.handler.class=" + MODULES + "oauthbearer.OAuthBearerLoginCallbackHandler",
            "sasl.oauthbearer.token.endpoint.url=" + cluster.tokens.url(tokenLifeSeconds),
            "sasl.jaas.config=" + MODULES
                    + "oauthbearer.OAuthBearerLoginModule required clientId=\"app\" clientSecret=\"" + secret
                    + "\" scope=\"kafka write\" extension_pool=\"p-1\" ssl.truststore.type=PEM ssl.truststore.location=\""
                    + ca + "\";"
        };
    }

    private static String[] password(String mechanism, String password) {
        String module = MODULES + (mechanism.equals("PLAIN") ? "plain.PlainLoginModule" : "scram.ScramLoginModule");
        return new String[] {
            "sasl.mechanism=" + mechanism,
            "sasl.jaas.config=" + module + " required username=\"app\" password=\"" + password + "\";"
        };
    }

    private String byAddress(String listener) {
        return "bootstrap.servers=" + cluster.kafka.bootstrapServers(listener).replace("localhost", "127.0.0.1");
    }

    private static Setup works(String name, Properties settings) {
        return new Setup(name, settings, "");
    }

    private Path file(String name) {
        return cluster.folder.resolve(name);
    }
}
