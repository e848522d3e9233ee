package io.sluice.producer.internal.config;

import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The type of {@code bootstrap.servers}. Nothing is looked up here. */
final class Addresses extends Type<List<InetSocketAddress>> {
    private static final Pattern SEPARATOR = Pattern.compile("[,\\s]+");
    private static final Pattern ADDRESS =
            Pattern.compile("(?:[\\w.-]++://)?(?:\\[([\\w:.%-]++)]|([\\w.-]++)):(\\d{1,5})/?");

    @Override
    List<InetSocketAddress> parse(Object given) {
        Set<InetSocketAddress> addresses = new LinkedHashSet<>();
        for (String item : Objects.requireNonNull(LIST.parse(given))) {
            for (String address : SEPARATOR.split(item, -1)) {
                if (!address.isEmpty()) addresses.add(parseOne(address));
            }
        }
        require(!addresses.isEmpty());
        return List.copyOf(addresses);
    }

    private static InetSocketAddress parseOne(String address) {
        Matcher parts = ADDRESS.matcher(address);
        require(parts.matches());
        int port = Integer.parseInt(parts.group(3));
        require(port > 0);
        return InetSocketAddress.createUnresolved(parts.group(1) != null ? parts.group(1) : parts.group(2), port);
    }

    @Override
    String allowed() {
        return "a list of host:port, such as kafka1:9092,[::1]:9092";
    }
}
