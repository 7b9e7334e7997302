import { recall } from "./preferences.js";

declare function SwaggerUIBundle(options: object): { preauthorizeApiKey(scheme: string, token: string): void };

const docs = SwaggerUIBundle({
  dom_id: "#docs",
  url: "/openapi.json",
  validatorUrl: null,
  // Swagger UI shows a reply when it ends, which a stream of events may never do.
  requestInterceptor(request: { url: string; headers: Record<string, string> }) {
    if (request.url.endsWith("/events")) request.headers.accept = "application/json";
    return request;
  },
  onComplete() {
    const token = recall("token");
    if (token) docs.preauthorizeApiKey("token", token);
  },
});
