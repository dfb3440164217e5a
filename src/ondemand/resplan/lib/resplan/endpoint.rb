# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require "json"
require "uri"
require_relative "command"

module Resplan
  # The Rack app: GET /preview?FIELD=VALUE&... answers with the JSON of `resplan form`.
  module Endpoint
    QUERY_BYTES = 8192
    HEADERS = {
      "content-type" => "application/json",
      "cache-control" => "no-store",
      "x-content-type-options" => "nosniff"
    }.freeze

    class << self
      def call(env)
        method = env["REQUEST_METHOD"]
        status, object = respond(method, env["PATH_INFO"], env["QUERY_STRING"].to_s)
        body = JSON.generate(object)
        headers = HEADERS.merge("content-length" => body.bytesize.to_s)
        headers["allow"] = "GET, HEAD" if status == 405
        [status, headers, method == "HEAD" ? [] : [body]]
      end

      private

      def respond(method, path, query)
        return error(404, "Only /preview is here.") unless path == "/preview"
        return error(405, "The preview is read-only: use GET.") unless %w[GET HEAD].include?(method)
        return error(414, "The query is over #{QUERY_BYTES} bytes.") if query.bytesize > QUERY_BYTES
        return error(400, "The query is not percent-encoded.") unless query.ascii_only?

        answer = Command.form(URI.decode_www_form(query))
        answer ? [200, answer] : error(503, "Preview unavailable. The server's log says why.")
      end

      def error(status, text)
        [status, { "status" => "error", "notes" => [{ "level" => "error", "text" => text }] }]
      end
    end
  end
end
