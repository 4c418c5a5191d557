package dev.thaw.integration;

import java.util.Map;

/** {@code mvn verify -Psnowflake}: the account that the environment names takes the place of the stand-in. */
final class RealSnowflake implements Services.Replacement {
    /** Left out by that profile: a test that revokes rights, needs policies, signs in wrongly or writes elsewhere. */
    static final String STAND_IN = "stand-in";

    private static final String PREFIX = "SNOWFLAKE_";

    @Override
    public void replace(Map<String, String> variables) {
        variables.keySet().removeIf(name -> name.startsWith(PREFIX));
        System.getenv().forEach((name, value) -> {
            if (name.startsWith(PREFIX)) {
                variables.put(name, value);
            }
        });
    }
}
