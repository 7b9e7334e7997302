import { recall } from "./preferences.js";

declare function SwaggerUIBundle(options: object): { preauthorizeApiKey(scheme: string, token: string): void };

const docs = SwaggerUIBundle({
  dom_id: "#docs",
  url: "/openapi.json",
  validatorUrl: null,
  onComplete() {
    const token = recall("token");
    if (token) docs.preauthorizeApiKey("token", token);
  },
});
