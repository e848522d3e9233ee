package io.sluice.agent.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;

/**
 * A stable share of hosts. Each host has a number from 0 to 99 that depends on its name alone, so it stays on its side
 * across restarts and releases, and raising the share never takes a host out.
 *
 * @param host the name to go by, or null for the machine's
 */
record Canary(int percent, @Nullable String host) {
    /** Linux gives the name here without the DNS lookup of {@link InetAddress#getLocalHost}, which can take seconds. */
    private static final Path KERNELS_HOST_NAME = Path.of("/proc/sys/kernel/hostname");

    /** Says why this host is outside the share, or returns null if it is inside. */
    @Nullable
    String exclusion() {
        if (percent == 100) return null;
        try {
            String name = host != null ? host : hostName();
            int number = numberOf(name);
            if (number < percent) return null;
            return "the host " + name + " joins the canary at " + (number + 1) + " percent, and canary.percent is "
                    + percent;
        } catch (IOException | NoSuchAlgorithmException e) {
            return "this host cannot be placed in or outside the canary; set canary.host (" + e + ")";
        }
    }

    /** docs/rollout.md gives this rule as a shell command, so it must not change. */
    private static int numberOf(String host) throws NoSuchAlgorithmException {
        byte[] hash = MessageDigest.getInstance("SHA-256").digest(host.getBytes(UTF_8));
        return Integer.remainderUnsigned(ByteBuffer.wrap(hash).getInt(), 100);
    }

    private static String hostName() throws IOException {
        return Files.isReadable(KERNELS_HOST_NAME)
                ? Files.readAllLines(KERNELS_HOST_NAME).get(0)
                : InetAddress.getLocalHost().getHostName();
    }
}
