package dev.thaw.taxi.trips;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes taxi trips, keyed by the column names of TRIPS_RAW. The same seed gives the same trips. */
public final class TripGenerator {
    private static final List<String> VEHICLES = List.of("Sedan", "SUV", "Minivan", "Luxury");
    private static final List<String> PLATFORMS = List.of("iOS", "Android");
    private static final List<String> TRAFFIC = List.of("light", "moderate", "heavy");
    private static final double[] SURGES = {1, 1, 1, 1, 1, 1, 1.2, 1.4, 1.5, 1.8, 2, 2.5};

    private final SplittableRandom random;

    public TripGenerator(long seed) {
        random = new SplittableRandom(seed);
    }

    /**
     * A trip that is written at the given time. It lasted 3 to 120 minutes and ended up to 90 seconds before, so its
     * pickup lies well before those of many trips that were written earlier.
     */
    public Map<String, @Nullable Object> writtenAt(Instant now) {
        long seconds = Math.min(120 * 60, 180 + Math.round(-Math.log(1 - random.nextDouble()) * 17 * 60));
        Instant dropoff = now.truncatedTo(ChronoUnit.SECONDS).minusSeconds(random.nextInt(90));
        double miles = cents(seconds / 3600.0 * random.nextDouble(6, 18));
        double surge = SURGES[random.nextInt(SURGES.length)];
        double fare = cents((3 + 2.5 * miles) * surge);
        long payment = random.nextInt(10) < 7 ? 1 : random.nextInt(2, 5);
        double extra = 0.5 * random.nextInt(3);
        double tip = payment == 1 ? cents(fare * random.nextDouble(0.1, 0.3)) : 0;
        double tolls = random.nextInt(20) == 0 ? 6.55 : 0;

        Map<String, @Nullable Object> trip = new HashMap<>(32);
        trip.put("TRIP_ID", new UUID(random.nextLong(), random.nextLong()).toString());
        trip.put("VENDOR_ID", random.nextLong(1, 4));
        trip.put("PICKUP_DATETIME", dropoff.minusSeconds(seconds));
        trip.put("DROPOFF_DATETIME", dropoff);
        trip.put("PASSENGER_COUNT", random.nextInt(4) > 0 ? 1 : random.nextLong(2, 7));
        trip.put("TRIP_DISTANCE", miles);
        trip.put("RATECODE_ID", random.nextInt(20) > 0 ? 1 : random.nextLong(2, 7));
        trip.put("STORE_FWD_FLAG", random.nextInt(100) == 0 ? "Y" : "N");
        trip.put("PU_LOCATION_ID", zone());
        trip.put("DO_LOCATION_ID", zone());
        trip.put("PAYMENT_TYPE", payment);
        trip.put("FARE_AMOUNT", fare);
        trip.put("EXTRA", extra);
        trip.put("MTA_TAX", 0.5);
        trip.put("TIP_AMOUNT", tip);
        trip.put("TOLLS_AMOUNT", tolls);
        trip.put("TOTAL_AMOUNT", cents(fare + extra + 0.5 + tip + tolls));
        trip.put("TRIP_METADATA", metadata(seconds / 60, surge));
        trip.put("INGESTED_AT", now.truncatedTo(ChronoUnit.MILLIS));
        return trip;
    }

    private String metadata(long minutes, double surge) {
        return "{\"app\":{\"platform\":\"" + pick(PLATFORMS) + "\",\"surge_multiplier\":" + plain(surge)
                + ",\"version\":\"4." + random.nextInt(12) + "\"},\"driver\":{\"rating\":"
                + plain(random.nextInt(35, 51) / 10.0)
                + ",\"trips_completed\":" + random.nextInt(50, 5_000) + ",\"vehicle_type\":\"" + pick(VEHICLES)
                + "\"},\"route\":{\"actual_minutes\":" + minutes + ",\"estimated_minutes\":"
                + Math.round(minutes * random.nextDouble(0.7, 1.2))
                + ",\"traffic_level\":\"" + pick(TRAFFIC) + "\"}}";
    }

    /** Some zones are far busier than others. */
    private long zone() {
        long rank = (long) (265 * Math.pow(random.nextDouble(), 2));
        return 1 + (rank * 97) % 265;
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String plain(double number) {
        return number == Math.rint(number) ? Long.toString((long) number) : Double.toString(number);
    }

    private static double cents(double amount) {
        return Math.round(amount * 100) / 100.0;
    }
}
