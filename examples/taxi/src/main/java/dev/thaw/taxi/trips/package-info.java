/** Taxi trips, generated or read from the city's files. */
package dev.thaw.taxi.trips;
