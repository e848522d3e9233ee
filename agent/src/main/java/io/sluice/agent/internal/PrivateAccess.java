package io.sluice.agent.internal;

import java.io.IOException;
import java.io.InputStream;
import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/**
 * Finds code that reaches into Apache's private fields, as Flink's does to resume a transaction. Those fields are empty
 * in a switched producer. The sign is a field's name among a class's string constants. A wrong guess only keeps
 * Apache's producer.
 */
final class PrivateAccess {
    private static final int STRING_TAG = 8;
    private static final int NAME_AND_TYPE_TAG = 12;

    /** What wrappers are after. Other fields have names, such as "time", that any large class may hold. */
    private static final List<String> MACHINERY = List.of("transactionManager", "sender", "accumulator");

    private static final ClassValue<Optional<Constants>> CONSTANTS = new ClassValue<>() {
        @Override
        protected Optional<Constants> computeValue(Class<?> type) {
            return read(type);
        }
    };

    private PrivateAccess() {}

    /**
     * Looks at the subclasses whose constructors are running on this thread, and at the class that said {@code new}.
     * The stack has to tell, because an object has no {@code getClass} until it has called {@code super}.
     *
     * @return what was found, or null
     */
    static @Nullable String byConstructingClasses(Class<?> kafkaProducer) {
        List<StackFrame> stack = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(Stream::toList);
        boolean belowProducer = false;
        for (StackFrame frame : stack) {
            Class<?> type = frame.getDeclaringClass();
            if (type == kafkaProducer) {
                belowProducer = true;
            } else if (belowProducer) {
                if (!kafkaProducer.isAssignableFrom(type)) return byCreator(type);
                String found = bySubclass(type, kafkaProducer);
                if (found != null) return found;
            }
        }
        return null;
    }

    private static @Nullable String bySubclass(Class<?> subclass, Class<?> kafkaProducer) {
        Constants constants = CONSTANTS.get(subclass).orElse(null);
        if (constants == null) return "the subclass " + subclass.getName() + " has no class file to check";
        if (subclass.getPackageName().equals(kafkaProducer.getPackageName())) {
            return "the subclass " + subclass.getName() + " is in Apache's package, where it can reach its internals";
        }
        for (Field field : kafkaProducer.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers()) && constants.strings.contains(field.getName())) {
                return reaches(subclass, field.getName());
            }
        }
        return null;
    }

    private static @Nullable String byCreator(Class<?> creator) {
        Constants constants = CONSTANTS.get(creator).orElse(null);
        if (constants == null || !constants.members.contains("getDeclaredField")) return null;
        for (String field : MACHINERY) {
            if (constants.strings.contains(field)) return reaches(creator, field);
        }
        return null;
    }

    private static String reaches(Class<?> type, String field) {
        return type.getName() + " seems to reach into KafkaProducer's private field " + field;
    }

    private static Optional<Constants> read(Class<?> type) {
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            if (in == null) return Optional.empty();
            byte[] bytes = in.readAllBytes();
            bytes[6] = bytes[7] = 0; // ASM refuses newer class files than it knows, though it can read their constants
            ClassReader classFile = new ClassReader(bytes);
            Constants constants = new Constants(new HashSet<>(), new HashSet<>());
            char[] buffer = new char[classFile.getMaxStringLength()];
            for (int i = 1; i < classFile.getItemCount(); i++) {
                int offset = classFile.getItem(i); // 0 for the second half of a long or a double
                int tag = offset == 0 ? 0 : classFile.readByte(offset - 1);
                if (tag == STRING_TAG) constants.strings.add(classFile.readUTF8(offset, buffer));
                if (tag == NAME_AND_TYPE_TAG) constants.members.add(classFile.readUTF8(offset, buffer));
            }
            return Optional.of(constants);
        } catch (IOException | RuntimeException unreadable) {
            return Optional.empty();
        }
    }

    /** A class's string literals, and the names of the methods and fields that it uses. */
    private record Constants(Set<String> strings, Set<String> members) {}
}
