/**
 * Runs roles. {@code RoleRunner} shares the tables among instances, {@code TableTasks} asks a {@code Probe} which of them have work, and
 * the {@code Scheduler} gives those a lane.
 */
package dev.thaw.runtime.role;
