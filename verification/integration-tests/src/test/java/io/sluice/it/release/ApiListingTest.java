package io.sluice.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the supported API to its listing, so that no change to it passes unseen. */
class ApiListingTest {
    private static final Path LISTING = Project.ROOT.resolve("verification/config/api.txt");

    @Test
    void theSupportedApiIsAsListed() throws IOException {
        List<String> actual = listing();
        if (Boolean.getBoolean("sluice.docs.rewrite")) {
            Files.write(LISTING, actual);
        }

        assertThat(actual)
                .as(
                        "The API differs from %s. Released lines must stay; add new ones with -Dsluice.docs.rewrite",
                        LISTING)
                .containsExactlyElementsOf(Files.readAllLines(LISTING));
    }

    @Test
    void noInternalTypeShowsInIt() {
        assertThat(listing()).noneMatch(line -> line.contains(".internal.") && line.contains("io.sluice"));
    }

    private static List<String> listing() {
        List<String> lines = new ArrayList<>();
        Project.CLASSES.stream()
                .filter(type -> Project.SUPPORTED_PACKAGES.contains(type.getPackageName()))
                .<Class<?>>map(JavaClass::reflect)
                .filter(ApiListingTest::isVisible)
                .sorted(Comparator.comparing(Class::getName))
                .forEach(type -> {
                    lines.add(declarationOf(type) + supertypesOf(type));
                    membersOf(type)
                            .map(member -> "    " + member.replace(type.getName() + ".", ""))
                            .sorted()
                            .forEach(lines::add);
                });
        return lines.stream()
                .map(line -> line.replaceAll("\\bjava\\.lang\\.(?=[A-Z])|synchronized ", ""))
                .toList();
    }

    /** Only newer JDKs print whether a class is sealed, and the listing must be the same on all. */
    private static String declarationOf(Class<?> type) {
        return type.toGenericString().replaceFirst("(non-)?sealed ", "") + (type.isSealed() ? " (sealed)" : "");
    }

    private static String supertypesOf(Class<?> type) {
        String names = Stream.concat(
                        Stream.ofNullable(type.getGenericSuperclass()), Arrays.stream(type.getGenericInterfaces()))
                .filter(parent -> !parent.equals(Object.class))
                .map(Type::getTypeName)
                .collect(Collectors.joining(", "));
        return names.isEmpty() ? "" : " : " + names;
    }

    private static Stream<String> membersOf(Class<?> type) {
        return Stream.of(
                        Arrays.stream(type.getDeclaredFields())
                                .filter(ApiListingTest::isVisible)
                                .map(ApiListingTest::describe),
                        Arrays.stream(type.getDeclaredConstructors())
                                .filter(ApiListingTest::isVisible)
                                .map(c -> c.toGenericString()),
                        Arrays.stream(type.getDeclaredMethods())
                                .filter(ApiListingTest::isVisible)
                                .map(m -> m.toGenericString()))
                .flatMap(members -> members);
    }

    /** A constant is compiled into its users, so its value is part of the API. */
    private static String describe(Field field) {
        boolean constant = Modifier.isStatic(field.getModifiers())
                && (field.getType().isPrimitive() || field.getType() == String.class);
        try {
            return field.toGenericString() + (constant ? " = " + field.get(null) : "");
        } catch (IllegalAccessException hidden) {
            throw new AssertionError(field + " is not public", hidden);
        }
    }

    private static boolean isVisible(Class<?> type) {
        return isVisible(type.getModifiers())
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    private static boolean isVisible(Member member) {
        return !member.isSynthetic() && isVisible(member.getModifiers());
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }
}
