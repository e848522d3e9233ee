package io.sluice.producer.internal.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TokenCacheTest {
    private static final long MINUTE_MILLIS = 60_000;

    private long nowMillis = 1_000_000;
    private long lifeMillis = 60 * MINUTE_MILLIS;
    private int fetches;
    private boolean down;

    private final TokenCache cache = new TokenCache(this::fetch, LoginSettingsTest.settings(), () -> nowMillis);

    @Test
    void aTokenIsSharedUntilFourFifthsOfItsLife() throws IOException {
        assertThat(tokenAfter(0)).isEqualTo("token-1");
        assertThat(tokenAfter(47)).isEqualTo("token-1");
        assertThat(tokenAfter(5)).isEqualTo("token-2");
    }

    @Test
    void aShortTokenIsRenewedFiveMinutesBeforeItsEnd() throws IOException {
        lifeMillis = 10 * MINUTE_MILLIS;

        assertThat(tokenAfter(0)).isEqualTo("token-1");
        assertThat(tokenAfter(4)).isEqualTo("token-1");
        assertThat(tokenAfter(1)).isEqualTo("token-2");
    }

    @Test
    void whileTheEndpointIsDownTheOldTokenServesToItsEndAndTheEndpointIsSpared() throws IOException {
        tokenAfter(0);
        down = true;

        assertThat(tokenAfter(55)).isEqualTo("token-1");
        assertThat(tokenAfter(0)).isEqualTo("token-1");
        assertThat(fetches).isEqualTo(2);
        assertThatThrownBy(() -> tokenAfter(5)).hasMessage("down");
        down = false;
        assertThat(tokenAfter(1)).isEqualTo("token-4");
    }

    @Test
    void aRefusedTokenIsNotOfferedAgain() throws IOException {
        cache.discard(cache.current());

        assertThat(tokenAfter(0)).isEqualTo("token-2");
    }

    @Test
    void theExpiryComesFromTheClaimsOfAJwtAndIsUnknownOtherwise() throws IOException {
        Token jwt = new UnsecuredTokens(Map.of("unsecuredLoginLifetimeSeconds", "20")).fetch(1_700_000_000_000L);

        assertThat(jwt.expiryMillis()).isEqualTo(1_700_000_020_000L);
        assertThat(Token.of("not.a.jwt").expiryMillis()).isZero();
        assertThat(jwt.toString()).doesNotContain(jwt.value());
    }

    private String tokenAfter(int minutes) throws IOException {
        nowMillis += minutes * MINUTE_MILLIS;
        return cache.current().value();
    }

    private Token fetch(long fetchedMillis) throws IOException {
        fetches++;
        if (down) throw new IOException("down");
        return new Token("token-" + fetches, fetchedMillis + lifeMillis);
    }
}
