/** What both warehouses are asked in a comparison, and how they answer. */
package dev.thaw.model.scan;
