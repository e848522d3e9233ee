package io.sluice.agent.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.requests.MetadataResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A small agent hooks what the vendors' tracing agents hook. The profile {@code frameworks} runs the real ones. */
class TracingTest extends AgentFixture {
    private static final String SEEN = "tracer saw ";

    @Test
    void aTracerSeesWhatItSeesOnApachesClient(@TempDir Path folder) throws Exception {
        Path tracer = Launch.agentJar(folder, Tracer.class, "datadog/trace/bootstrap/AgentBootstrap.class");

        String output = new Launch(folder)
                .option("-javaagent:" + tracer)
                .option("-javaagent:" + AGENT)
                .withJarsOf(ClassReader.class)
                .run(BothClients.class, broker.bootstrapServers());

        List<String> seen = output.lines().filter(line -> line.startsWith(SEEN)).toList();
        int half = seen.size() / 2;
        assertThat(output).containsSubsequence("written by 4.", "written by sluice");
        assertThat(seen.subList(half, seen.size())).isEqualTo(seen.subList(0, half));
        assertThat(seen.subList(0, half))
                .map(line -> line.replaceFirst(SEEN + "(cluster|size) .+", SEEN + "$1")
                        .substring(SEEN.length()))
                .containsExactly("cluster", "send []", "doSend [stamp]", "size");
    }

    @Test
    void aRecordOnWhichOneOfSluicesInterceptorsThrowsStillFails() {
        Map<String, Object> settings = settings(
                "interceptor.classes", "io.sluice.producer.interceptors.MaskInterceptor",
                "sluice.interceptor.mask.pattern", "secret",
                "value.serializer", "org.apache.kafka.common.serialization.LongSerializer");
        try (var producer = new KafkaProducer<String, Long>(settings)) {
            CompletableFuture<Exception> told = new CompletableFuture<>();

            var sent = producer.send(new ProducerRecord<>("orders", 7L), (metadata, e) -> told.complete(e));

            assertThatThrownBy(sent::get).hasCause(told.join());
            assertThat(Shop.writerOf(producer)).isEqualTo("sluice");
        }
        assertThat(broker.values("orders")).isEmpty();
    }

    public static final class BothClients {
        public static void main(String[] args) throws Exception {
            for (String enabled : List.of("false", "true")) {
                Tracer.lastClusterId = null;
                Shop.main(new String[] {
                    args[0], "none", "sluice.enabled", enabled, "interceptor.classes", Stamping.class.getName()
                });
            }
        }
    }

    public static final class Stamping implements ProducerInterceptor<String, String> {
        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            record.headers().add("stamp", new byte[300]);
            return record;
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure) {}

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    public static final class Tracer implements ClassFileTransformer {
        static volatile String lastClusterId;

        public static void premain(String arguments, Instrumentation instrumentation) {
            instrumentation.addTransformer(new Tracer(), true);
        }

        public static void send(Object record) {
            System.out.println(SEEN + "send " + headerNames(record));
        }

        public static void doSend(Object record) {
            System.out.println(SEEN + "doSend " + headerNames(record));
        }

        public static void ensureValidRecordSize(int size) {
            System.out.println(SEEN + "size " + size);
        }

        public static void update(Object response) {
            String id = ((MetadataResponse) response).clusterId();
            if (!id.equals(lastClusterId)) System.out.println(SEEN + "cluster " + id);
            lastClusterId = id;
        }

        private static List<String> headerNames(Object record) {
            List<String> names = new ArrayList<>();
            ((ProducerRecord<?, ?>) record).headers().forEach(header -> names.add(header.key()));
            return names;
        }

        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            if (!name.endsWith("clients/producer/KafkaProducer") && !name.endsWith("clients/Metadata")) return null;
            ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            new ClassReader(bytes).accept(new Hooks(out), 0);
            return out.toByteArray();
        }
    }

    /** Makes each hooked method first call the method of its name in {@link Tracer}. */
    private static final class Hooks extends ClassVisitor implements Opcodes {
        private static final String TRACER = "io/sluice/agent/internal/TracingTest$Tracer";

        Hooks(ClassWriter out) {
            super(ASM9, out);
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
            return new MethodVisitor(api, super.visitMethod(access, name, type, signature, thrown)) {
                @Override
                public void visitCode() {
                    super.visitCode();
                    if (name.equals("ensureValidRecordSize")) {
                        visitVarInsn(ILOAD, 1);
                        visitMethodInsn(INVOKESTATIC, TRACER, name, "(I)V", false);
                    } else if (name.equals("update") || (name.matches("send|doSend") && type.contains("Callback"))) {
                        visitVarInsn(ALOAD, name.equals("update") ? 2 : 1);
                        visitMethodInsn(INVOKESTATIC, TRACER, name, "(Ljava/lang/Object;)V", false);
                    }
                }
            };
        }
    }
}
