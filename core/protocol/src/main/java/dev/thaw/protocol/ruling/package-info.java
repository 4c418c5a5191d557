/** One verdict for each live record. What the registry or Snowflake tells one role is written down for all of them. */
package dev.thaw.protocol.ruling;
