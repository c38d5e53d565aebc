import { storeContract } from "./contract.ts";
import { memoryStore } from "./memory.ts";

// The simulation is only as good as the store under it.
storeContract(() => memoryStore("contract"));
