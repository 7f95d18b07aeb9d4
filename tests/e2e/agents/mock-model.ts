// A scripted stand-in for a model, speaking the APIs of Anthropic, OpenAI (Responses and Chat) and Gemini.

function stream(events, named = false) {
  const lines = events.map((event) => {
    const data = typeof event === "string" ? event : JSON.stringify(event);
    return `${named ? `event: ${event.type}\n` : ""}data: ${data}\n\n`;
  });
  return new Response(lines.join(""), { headers: { "content-type": "text/event-stream" } });
}

function anthropic(body, call, id) {
  const block = call ? { type: "tool_use", id: `toolu_${id}`, ...call } : { type: "text", text: "done" };
  const stop_reason = call ? "tool_use" : "end_turn";
  const usage = { input_tokens: 10, output_tokens: 5 };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, usage };
  if (!body.stream) return Response.json({ ...message, content: [block], stop_reason });
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: block.text };
  const events = [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { ...block, ...(call ? { input: {} } : { text: "" }) } },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
    { type: "message_stop" },
  ];
  return stream(events, true);
}

function responses(_body, call, id) {
  let item = { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text: "done" }] };
  if (typeof call?.input === "string") item = { type: "custom_tool_call", call_id: `call_${id}`, ...call };
  else if (call) {
    item = { type: "function_call", call_id: `call_${id}`, name: call.name, arguments: JSON.stringify(call.input) };
  }
  const response = { id: `resp_${id}`, usage: { input_tokens: 10, output_tokens: 5, total_tokens: 15 } };
  const events = [
    { type: "response.created", response },
    ...(call ? [{ type: "response.output_item.added", output_index: 0, item }] : []),
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response },
  ];
  return stream(events, true);
}

function chat(body, call, id) {
  const use =
    typeof call?.input === "string"
      ? { type: "custom", custom: call }
      : { type: "function", function: { name: call?.name, arguments: JSON.stringify(call?.input) } };
  const message = call
    ? { role: "assistant", content: null, tool_calls: [{ index: 0, id: `call_${id}`, ...use }] }
    : { role: "assistant", content: "done" };
  const choice = { index: 0, finish_reason: call ? "tool_calls" : "stop" };
  const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
  const reply = { id: `chat_${id}`, created: 0, model: body.model, usage };
  if (!body.stream) return Response.json({ ...reply, object: "chat.completion", choices: [{ ...choice, message }] });
  return stream([{ ...reply, object: "chat.completion.chunk", choices: [{ ...choice, delta: message }] }, "[DONE]"]);
}

function gemini(_body, call, _id, path) {
  const parts = [call ? { functionCall: { name: call.name, args: call.input } } : { text: "done" }];
  const reply = {
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 },
  };
  return path.includes("stream") ? stream([reply]) : Response.json(reply);
}

const DIALECTS = [
  [/\/messages$/, anthropic],
  [/\/responses$/, responses],
  [/\/chat\/completions$/, chat],
  [/generateContent$/i, gemini],
];

/**
 * Answers each turn with the next of `calls`, then with "done". `turns` gets what the model was told each time,
 * `tools` the names of those that it was offered, and `requests` every request whole.
 */
export function startMockModel(calls) {
  const turns = [];
  const tools = new Set();
  const requests = [];
  let id = 0;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const path = new URL(request.url).pathname;
      if (/count_?tokens/i.test(path)) return Response.json({ input_tokens: 10, totalTokens: 10 });
      const answer = request.method === "POST" && DIALECTS.find(([pattern]) => pattern.test(path))?.[1];
      if (!answer) return Response.json({ error: { message: "not mocked" } }, { status: 404 });
      const body = await request.json();
      requests.push(JSON.stringify(body));
      // Requests without tools are a client's side jobs, such as naming the session.
      if (!body.tools?.length) return answer(body, undefined, ++id, path);
      for (const tool of body.tools.flatMap((it) => it.functionDeclarations ?? it)) {
        tools.add(tool.name ?? tool.function?.name ?? tool.custom?.name ?? tool.type);
      }
      const told = (body.messages ?? body.input ?? body.contents).filter(
        ({ role, type }) => role !== "assistant" && role !== "model" && !type?.endsWith("_call"),
      );
      turns.push(JSON.stringify(told));
      return answer(body, calls[turns.length - 1], ++id, path);
    },
  });
  return { url: `http://127.0.0.1:${server.port}`, turns, tools, requests, stop: () => server.stop(true) };
}
