package dev.thaw.integration;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Order;

/** For a class that takes minutes, or that queues for a lock. If it started late, it would end the run alone on an idle machine. */
@Order(0)
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@interface StartsEarly {}
