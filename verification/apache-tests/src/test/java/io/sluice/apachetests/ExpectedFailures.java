package io.sluice.apachetests;

import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.opentest4j.TestAbortedException;

/**
 * Applies {@code expected-failures.properties}. A listed test that fails at the listed place is reported as skipped,
 * with its reason. One that passes, or fails anywhere else, fails the build like any other.
 */
public final class ExpectedFailures implements InvocationInterceptor {
    private final Properties list = new Properties();

    public ExpectedFailures() throws IOException {
        if (ProducerCheck.EXPECTS_SLUICE) {
            try (InputStream file = getClass().getResourceAsStream("/expected-failures.properties")) {
                list.load(file);
            }
        }
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        run(test, context);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        run(test, context);
    }

    private void run(Invocation<Void> test, ExtensionContext context) throws Throwable {
        String name = context.getRequiredTestClass().getSimpleName() + "."
                + context.getRequiredTestMethod().getName();
        String reason = list.getProperty(name + ".reason");
        if (reason == null) {
            test.proceed();
            return;
        }
        String place = Objects.requireNonNull(list.getProperty(name + ".at"), name + ".at");
        try {
            test.proceed();
        } catch (AssertionError | Exception failure) {
            if (Stream.of(failure.getStackTrace())
                    .anyMatch(frame -> frame.toString().endsWith("(" + place + ")"))) {
                throw new TestAbortedException("Fails as expected: " + reason, failure);
            }
            throw failure;
        }
        fail(name + " passes now; take it out of expected-failures.properties");
    }
}
