// The registers of a traced thread that has stopped. This is the only code that differs between x64 and arm64.

import { tryReadText } from "./files.ts";
import {
  ERESTARTNOINTR,
  ERESTARTSYS,
  NT_ARM_SYSTEM_CALL,
  NT_PRSTATUS,
  PTRACE_GETREGSET,
  PTRACE_POKEDATA,
  PTRACE_SETREGSET,
} from "./kernel.ts";
import { transferMemory } from "./stopped-call.ts";
import { ARCHITECTURE, addressOf, checked, struct, syscall } from "./syscall.ts";

/** Positions among the 64-bit words of `struct user_regs_struct`. */
const X64 = { arguments: [14, 13, 12, 7, 9, 8], stack: 19, call: 15, result: 10, instruction: 16, callLength: 2 };
const ARM64 = { arguments: [0, 1, 2, 3, 4, 5], stack: 31, call: 8, result: 0, instruction: 32, callLength: 4 };
const LAYOUT = ARCHITECTURE === "x64" ? X64 : ARM64;

/** Below the stack pointer, x64 code may keep data in this many bytes. */
const RED_ZONE = 128;
const ARM64_CALL_INSTRUCTION = 0xd4000001;
/** An arm64 processor ignores the top byte of an address. */
const ARM64_ADDRESS_TAG = 1n << 56n;

export class Registers {
  readonly #words = new BigInt64Array(64);
  readonly #vector = struct(addressOf(this.#words), this.#words.byteLength);
  #stackUsed = RED_ZONE;

  private constructor(private readonly thread: number) {}

  /** Gives `undefined` for a thread that has been killed meanwhile. */
  static of(thread: number): Registers | undefined {
    const registers = new Registers(thread);
    return syscall("ptrace", PTRACE_GETREGSET, thread, NT_PRSTATUS, registers.#vector) < 0 ? undefined : registers;
  }

  get arguments(): number[] {
    return LAYOUT.arguments.map((position) => Number(this.#words[position]));
  }

  /** The number of the system call that a signal has just interrupted, if it has interrupted one. */
  get interruptedCall(): number | undefined {
    const isInterrupted =
      ARCHITECTURE === "x64" ? Number(this.#words[X64.result]) === -ERESTARTSYS : this.#isCallInstruction(0);
    return isInterrupted ? Number(this.#words[LAYOUT.call]) : undefined;
  }

  /** The number of the thread's last system call. Meaningful only if `hasReturned`. */
  get call(): number {
    return Number(this.#words[LAYOUT.call]);
  }

  get result(): number {
    return Number(this.#words[LAYOUT.result]);
  }

  /** Whether the thread has just returned from `call`. Always true on x64, which clears `call` on resuming. */
  get hasReturned(): boolean {
    return ARCHITECTURE === "x64" || this.#isCallInstruction(-ARM64.callLength);
  }

  /** Identifies the point that the thread has reached. The value is the same after a signal handler returns. */
  get position(): string {
    return [LAYOUT.instruction, LAYOUT.stack, LAYOUT.result].map((index) => this.#words[index]).join();
  }

  /** Repeats the call that has just returned, with new second and third arguments. */
  repeatCall(second: number, third: number): void {
    const [, secondAt = 0, thirdAt = 0] = LAYOUT.arguments;
    // Restore the register that the result overwrote: the call's number on x64, its first argument on arm64.
    this.#words[LAYOUT.result] = BigInt(ARCHITECTURE === "x64" ? this.call : this.#firstArgumentOnArm64());
    this.#words[secondAt] = BigInt(second);
    this.#words[thirdAt] = BigInt(third);
    this.#set(LAYOUT.instruction, (this.#words[LAYOUT.instruction] ?? 0n) - BigInt(LAYOUT.callLength));
  }

  /** Gives the thread these registers again, as if its call had returned `result`. */
  restoreWith(result: number): void {
    this.#set(LAYOUT.result, BigInt(result));
  }

  /** Restarts the interrupted call after the signal handler, even if the handler lacks `SA_RESTART`. */
  restartAfterHandler(): void {
    if (ARCHITECTURE === "x64") this.#set(X64.result, BigInt(-ERESTARTNOINTR));
    // arm64 has already rewound to the call, but gives EINTR instead unless the tracer changes the address. So tag it.
    else this.#set(ARM64.instruction, (this.#words[ARM64.instruction] ?? 0n) | ARM64_ADDRESS_TAG);
  }

  /** Changes each argument that is a key of `replacements`. */
  replaceArguments(replacements: ReadonlyMap<number, number>): void {
    for (const position of LAYOUT.arguments) {
      const replacement = replacements.get(Number(this.#words[position]));
      if (replacement !== undefined) this.#set(position, BigInt(replacement));
    }
  }

  /** Copies bytes to the unused part of the thread's stack, and gives their address there. */
  place(bytes: Uint8Array): number {
    const stack = Number(this.#words[LAYOUT.stack]);
    const lowest = stack - this.#stackUsed - bytes.length;
    const address = lowest - (lowest % 16);
    this.#stackUsed = stack - address;
    // The stack may end just below its pointer. A write through ptrace makes it grow, while the one below would fail.
    syscall("ptrace", PTRACE_POKEDATA, this.thread, address, 0);
    const written = transferMemory("process_vm_writev", this.thread, addressOf(bytes), address, bytes.length);
    checked("writing a call's arguments", written);
    return address;
  }

  #set(position: number, value: bigint): void {
    this.#words[position] = value;
    syscall("ptrace", PTRACE_SETREGSET, this.thread, NT_PRSTATUS, this.#vector);
  }

  /** Reads the overwritten first argument from /proc, which shows it only while the thread is marked as in a call. */
  #firstArgumentOnArm64(): number {
    const claimCall = (number: number): void => {
      const word = Int32Array.of(number);
      syscall("ptrace", PTRACE_SETREGSET, this.thread, NT_ARM_SYSTEM_CALL, struct(addressOf(word), word.byteLength));
    };
    claimCall(this.call);
    const [, first = "-1"] = tryReadText(`/proc/${this.thread}/syscall`)?.split(" ") ?? [];
    claimCall(-1);
    return Number(first);
  }

  #isCallInstruction(offset: number): boolean {
    const instruction = new Uint32Array(1);
    const address = Number(this.#words[ARM64.instruction]) + offset;
    transferMemory("process_vm_readv", this.thread, addressOf(instruction), address, 4);
    return instruction[0] === ARM64_CALL_INSTRUCTION;
  }
}
