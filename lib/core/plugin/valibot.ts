// All of valibot, for plugins. A module of its own keeps it out of the code that every event loads.
export * from "valibot";
