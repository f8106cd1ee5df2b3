// The floor: what workerd costs before a Worker does anything.

export default { fetch: () => new Response("ok") };
