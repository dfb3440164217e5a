# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require "rack"
require "redcarpet"
require "tmpdir"
require_relative "app"
require_relative "markup"

module Trial
  # A stand-in for OnDemand's page of one app. Launch shows what would be submitted, and no more.
  class Dashboard
    PAGE = ERB.new(File.read(File.join(__dir__, "page.html.erb")), trim_mode: "-")
    HEADERS = {
      "content-type" => "text/html; charset=utf-8",
      # Bootstrap's icons are data: images.
      "content-security-policy" => "default-src 'none'; script-src 'self'; style-src 'self'; " \
                                   "connect-src 'self'; img-src data:; form-action 'self'"
    }.freeze

    def initialize(root)
      @app = App.new(root)
    end

    def call(env)
      request = Rack::Request.new(env)
      return [404, HEADERS.dup, []] unless ["", "/"].include?(request.path_info)

      fields = filled(request.POST.fetch(Markup::CONTEXT, {}))
      page = PAGE.result_with_hash(manifest: @app.manifest, fields: fields,
                                   markup: Markup.new(request.GET["release"]),
                                   launched: request.post? ? launch(fields) : {})
      [200, HEADERS.dup, [page]]
    end

    private

    def filled(values)
      @app.fields.to_h do |id, options|
        [id, options.merge("value" => values.fetch(id, options["value"]).to_s)]
      end
    end

    def launch(fields)
      Dir.mktmpdir("resplan-trial") do |folder|
        staged_root = Pathname.new(folder).join("output", "session")
        native = @app.native(fields.transform_values { |options| options["value"] }, staged_root)
        card = Redcarpet::Markdown.new(Redcarpet::Render::HTML).render(@app.info(staged_root))
        { native: native, card: card }
      end
    rescue StandardError => e
      { error: e.message }
    end
  end
end
