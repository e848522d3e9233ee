package io.sluice.producer.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.internal.sasl.BearerServer;
import io.sluice.broker.internal.sasl.PlainServer;
import io.sluice.broker.internal.sasl.ScramServer;
import io.sluice.broker.internal.sasl.ServerLogin;
import io.sluice.producer.ConfigException;
import io.sluice.protocol.internal.sasl.Scram;
import io.sluice.protocol.internal.sasl.ScramClient;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import javax.security.sasl.SaslClient;

/** For Jazzer. The first byte picks a parser, which may refuse the rest only in its own way, and never by quoting it. */
public final class LoginTarget {
    static final String SECRET = "hunter";

    static final List<String> SEEDS = List.of(
            "0a.Module required /* c */ user=x password=\"hunter\\n\" k='v'; // end",
            "1A { a.Module required password=hunter; }; KafkaClient { b.Module optional; };",
            "2app\0app\0hunter",
            "3n,a=app,n=a=2Cb,r=abc,tokenauth=true\nc=biws,r=abc,p=hunter",
            "4n,a=app,\1auth=Bearer hunter\1pool=1\1\1\n\1",
            "5,s=AAAA,i=4095",
            "6{\"exp\":1.7e9,\"sub\":\"hunter\",\"scope\":[\"a\",{\"b\":null}]}",
            "7-----BEGIN PRIVATE KEY-----\nMAgCAQAwAwYBKg==\n-----END PRIVATE KEY-----");

    private LoginTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length == 0) return;
        byte[] rest = Arrays.copyOfRange(input, 1, input.length);
        String text = new String(rest, UTF_8);
        try {
            switch (input[0] & 7) {
                case 0 -> JaasParser.parseEntry("setting", text);
                case 1 -> JaasParser.parseFile("file", text);
                case 2 -> tell(new PlainServer(user -> SECRET), text);
                case 3 -> tell(new ScramServer(Scram.SHA_256, user -> SECRET), text);
                case 4 ->
                    tell(
                            new BearerServer(token -> token.equals(SECRET) ? new BearerServer.Grant("app", 1) : null),
                            text);
                case 5 -> challenge(text);
                case 6 -> Token.of("e30." + Base64.getUrlEncoder().encodeToString(rest) + ".");
                default -> {
                    for (Pem block : Pem.blocksOf(text)) {
                        Der.parse(block.bytes()).child(0).intValue();
                    }
                    Der.parse(rest).children();
                }
            }
        } catch (ConfigException | IOException | GeneralSecurityException refusal) {
            if (refusal.getMessage().contains(SECRET)) throw new AssertionError("the input is quoted", refusal);
        }
    }

    private static void tell(ServerLogin server, String messages) throws IOException {
        for (String message : messages.split("\n", 3)) server.respond(message.getBytes(UTF_8));
    }

    private static void challenge(String afterNonce) throws IOException {
        // A sound challenge costs milliseconds of hashing, and other tests cover it.
        if (afterNonce.matches("(?s).*i=\\+?0*(?!4095)\\p{Nd}{4,7}(,.*)?")) return;
        SaslClient client = new ScramClient(Scram.SHA_256, "app", SECRET, false);
        String opening = new String(client.evaluateChallenge(new byte[0]), UTF_8);
        client.evaluateChallenge((opening.substring(opening.indexOf("r=")) + afterNonce).getBytes(UTF_8));
    }
}
