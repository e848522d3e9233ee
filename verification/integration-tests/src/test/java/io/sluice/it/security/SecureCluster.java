package io.sluice.it.security;

import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.ClusterPlan;
import io.sluice.realkafka.internal.Ports;
import io.sluice.realkafka.internal.RealKafka;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.client.KrbClient;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;

/** One real broker with a listener for each kind of security, and the KDC and token endpoint that go with it. */
final class SecureCluster implements AutoCloseable {
    static final String PASSWORD = "pässwörd-s3cret";
    static final String SCRAM_PASSWORD = "scram-s3cret";
    static final String MODULES = "org.apache.kafka.common.security.";

    private static final String KRB5_CONF = "java.security.krb5.conf";

    final Credential authority = Credential.authority("authority");
    final Path folder;
    final TokenServer tokens;
    final RealKafka kafka;

    private final SimpleKdcServer kdc = new SimpleKdcServer();

    SecureCluster(Path folder) throws Exception {
        this.folder = folder;
        Credential broker = authority.issue("localhost");
        tokens = new TokenServer(broker.context(authority));
        startKdc();
        Credential expired = authority.issueExpired("localhost");
        ClusterPlan plan = RealKafka.builder()
                .listener("TLS", "SSL", "localhost")
                .listener("MUTUAL", "SSL", "localhost")
                .listener("EXPIRED", "SSL", "localhost")
                .listener("LOGIN", "SASL_PLAINTEXT", "localhost")
                .listener("BOTH", "SASL_SSL", "localhost")
                .listener("RENEWING", "SASL_SSL", "localhost")
                .property("ssl.keystore.type", "PEM")
                .property("ssl.keystore.key", broker.keyPem())
                .property("ssl.keystore.certificate.chain", broker.certificatePem())
                .property("ssl.truststore.type", "PEM")
                .property("ssl.truststore.certificates", authority.certificatePem())
                .property("listener.name.mutual.ssl.client.auth", "required")
                .property("listener.name.expired.ssl.keystore.key", expired.keyPem())
                .property("listener.name.expired.ssl.keystore.certificate.chain", expired.certificatePem())
                .property("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER,GSSAPI")
                .property("listener.name.renewing.sasl.enabled.mechanisms", "SCRAM-SHA-256")
                .property("listener.name.renewing.scram-sha-256.connections.max.reauth.ms", "1500")
                .property("listener.name.both.oauthbearer.connections.max.reauth.ms", "3600000")
                .property("sasl.kerberos.service.name", "kafka")
                .property("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .property("allow.everyone.if.no.acl.found", "true")
                .property("super.users", "User:ANONYMOUS")
                .scramUser("SCRAM-SHA-256", "app", SCRAM_PASSWORD)
                .scramUser("SCRAM-SHA-512", "app", SCRAM_PASSWORD)
                .jvmOption(kerberosOption());
        List.of("login", "both", "renewing").forEach(listener -> addLoginModules(plan, listener));
        kafka = plan.start();
    }

    String kerberosOption() {
        return "-D" + KRB5_CONF + "=" + folder.resolve("krb5.conf");
    }

    String kerberosEntry(String keytab, String principal) {
        return "com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true keyTab=\"%s\" principal=\"%s\";"
                .formatted(folder.resolve(keytab), principal);
    }

    /** A topic that the user "app" may not touch. */
    String deniedTopic() {
        String topic = kafka.topics().fresh("denied", 1);
        AclBinding denial = new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
                new AccessControlEntry("User:app", "*", AclOperation.ALL, AclPermissionType.DENY));
        Await.result(kafka.admin().createAcls(List.of(denial)).all());
        Await.until(
                "the broker knows the ACL",
                () -> !kafka.admin()
                        .describeAcls(denial.toFilter())
                        .values()
                        .get()
                        .isEmpty());
        return topic;
    }

    @Override
    public void close() throws KrbException {
        kafka.close();
        tokens.close();
        kdc.stop();
        System.clearProperty(KRB5_CONF);
    }

    private void startKdc() throws KrbException {
        kdc.setWorkDir(folder.toFile());
        kdc.setKdcHost("localhost");
        kdc.setKdcRealm("SLUICE.TEST");
        kdc.setAllowUdp(false);
        kdc.setKdcTcpPort(Ports.free());
        kdc.init(); // writes krb5.conf, and points this JVM at it
        kdc.start();
        kdc.createAndExportPrincipals(folder.resolve("kafka.keytab").toFile(), "kafka/localhost");
        kdc.createPrincipal("app");
        kdc.exportPrincipal("app@SLUICE.TEST", folder.resolve("app.keytab").toFile());
        KrbClient kinit = kdc.getKrbClient();
        kinit.storeTicket(
                kinit.requestTgt("app@SLUICE.TEST", folder.resolve("app.keytab").toFile()),
                folder.resolve("app.cache").toFile());
    }

    private void addLoginModules(ClusterPlan plan, String listener) {
        String key = "listener.name." + listener + ".%s.sasl.jaas.config";
        plan.property(
                        key.formatted("plain"),
                        MODULES + "plain.PlainLoginModule required user_app=\"" + PASSWORD + "\";")
                .property(key.formatted("scram-sha-256"), MODULES + "scram.ScramLoginModule required;")
                .property(key.formatted("scram-sha-512"), MODULES + "scram.ScramLoginModule required;")
                .property(key.formatted("oauthbearer"), MODULES + "oauthbearer.OAuthBearerLoginModule required;")
                .property(key.formatted("gssapi"), kerberosEntry("kafka.keytab", "kafka/localhost@SLUICE.TEST"));
    }
}
