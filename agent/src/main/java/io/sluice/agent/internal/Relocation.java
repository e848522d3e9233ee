package io.sluice.agent.internal;

import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/**
 * Where shading has moved a copy of kafka-clients, as in Flink's SQL connector, and the slf4j that it logs to. The
 * adapter is renamed in the same way as it loads, so that it links with that copy.
 */
final class Relocation {
    private static final List<String> ORIGINALS =
            List.of("org/apache/kafka/clients/", "org/apache/kafka/common/", "org/slf4j/");

    private final List<String> packages;

    /** Takes the packages that stand for {@link #ORIGINALS}, in the same form and order. */
    Relocation(List<String> packages) {
        this.packages = packages;
    }

    /** The reverse of {@link #encode}. */
    static Relocation decode(String packages) {
        return new Relocation(List.of(packages.split(";")));
    }

    /** A form that fits among the constants of the rewritten {@code KafkaProducer}. */
    String encode() {
        return String.join(";", packages);
    }

    boolean movesKafka() {
        return !packages.get(0).equals(ORIGINALS.get(0));
    }

    /** Turns Apache's names into this copy's, in a class's name or a descriptor. */
    String apply(String names) {
        for (int i = 0; i < ORIGINALS.size(); i++) names = names.replace(ORIGINALS.get(i), packages.get(i));
        return names;
    }

    /** Turns this copy's names into Apache's. */
    String undo(String names) {
        for (int i = 0; i < ORIGINALS.size(); i++) names = names.replace(packages.get(i), ORIGINALS.get(i));
        return names;
    }

    byte[] apply(byte[] classFile) {
        return packages.equals(ORIGINALS) ? classFile : Renaming.apply(this, classFile);
    }

    private static final class Renaming extends Remapper {
        private final Relocation relocation;

        private Renaming(Relocation relocation) {
            super(Opcodes.ASM9);
            this.relocation = relocation;
        }

        static byte[] apply(Relocation relocation, byte[] classFile) {
            ClassWriter out = new ClassWriter(0);
            new ClassReader(classFile).accept(new ClassRemapper(out, new Renaming(relocation)), 0);
            return out.toByteArray();
        }

        @Override
        public String map(String internalName) {
            return relocation.apply(internalName);
        }

        /** Settings name classes too, such as a login module, and with a shaded copy they give the shaded names. */
        @Override
        public Object mapValue(Object constant) {
            if (!(constant instanceof String text)) return super.mapValue(constant);
            for (String original : ORIGINALS) {
                text = text.replace(original.replace('/', '.'), map(original).replace('/', '.'));
            }
            return text;
        }
    }
}
