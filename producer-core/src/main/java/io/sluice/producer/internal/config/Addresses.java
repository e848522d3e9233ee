package io.sluice.producer.internal.config;

import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringTokenizer;

/** The type of {@code bootstrap.servers}. Nothing is looked up here, and no pattern is compiled: a new JVM pays milliseconds for its first. */
final class Addresses extends Type<List<InetSocketAddress>> {
    @Override
    List<InetSocketAddress> parse(Object given) {
        Set<InetSocketAddress> addresses = new LinkedHashSet<>();
        for (String item : Objects.requireNonNull(LIST.parse(given))) {
            StringTokenizer words = new StringTokenizer(item, ", \t\n\r\f");
            while (words.hasMoreTokens()) addresses.add(parseOne(words.nextToken()));
        }
        require(!addresses.isEmpty());
        return List.copyOf(addresses);
    }

    private static InetSocketAddress parseOne(String address) {
        int scheme = address.indexOf("://");
        int start = scheme < 0 ? 0 : scheme + "://".length();
        int colon = address.lastIndexOf(':');
        require(colon > start && (scheme < 0 || isName(address.substring(0, scheme), "")));
        boolean bracketed = address.charAt(start) == '[' && address.charAt(colon - 1) == ']';
        String host = bracketed ? address.substring(start + 1, colon - 1) : address.substring(start, colon);
        int port = Integer.parseInt(address.substring(colon + 1, address.length() - (address.endsWith("/") ? 1 : 0)));
        require(port > 0 && isName(host, bracketed ? ":%" : ""));
        return InetSocketAddress.createUnresolved(host, port);
    }

    private static boolean isName(String text, String alsoAllowed) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            boolean usual = (c < 0x80 && Character.isLetterOrDigit(c)) || "_.-".indexOf(c) >= 0;
            if (!usual && alsoAllowed.indexOf(c) < 0) return false;
        }
        return !text.isEmpty();
    }

    @Override
    String allowed() {
        return "a list of host:port, such as kafka1:9092,[::1]:9092";
    }
}
